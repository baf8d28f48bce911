import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { packageExtension } from "../../scripts/package.js";
import { leaseHolder } from "../../src/host/lease.ts";
import { SHAPES } from "../simulation/shapes.ts";
import { record, smoothRun } from "../support/recorded-runs.ts";
import { createRepository } from "../support/repository.ts";
import { startEditor } from "./editor.js";
import { createProject, MARKUP, notesPlan, riggedGit, timesUnder } from "./project.js";
import { inEditor, landedIn, programs, steps } from "./suite.js";
import { eventually, workbench } from "./workbench.js";

// One editor and one repository serve all these tests, which follow each other as a user's day would.
inEditor("the packaged extension in the real editor", () => {
  let project: Awaited<ReturnType<typeof createProject>>;
  let repository: typeof project.repository;
  let editor: Awaited<ReturnType<typeof startEditor>>;
  let ui: ReturnType<typeof workbench>;
  const step = steps(() => ui);

  beforeAll(async () => {
    project = await createProject();
    repository = project.repository;
    const vsix = await packageExtension(path.join(repository.scratch, "stepwell.vsix"));
    const settings = { "stepwell.agentCommand": project.agentCommand, "stepwell.jobs": 3 };
    editor = await startEditor({ programs, repository, vsixes: [vsix], settings });
    ui = workbench(editor.page);
  });

  afterAll(async () => {
    project?.release();
    await editor?.stop();
    repository?.remove();
  });

  const landed = (run) => landedIn(repository, run);
  const runPlan = async (file) => {
    await ui.command("Stepwell: Run Plan…");
    await ui.choice(file).click();
  };
  const approveInNotification = () => ui.toast("Approve").getByRole("button", { name: "Approve" }).click();
  const approveOnPage = () => ui.lens("Approve").click();

  /** The thing shows MARKUP letter for letter, and has made no icon, link or element of it. */
  const expectPlain = async (thing) => {
    const text = async () => (await thing.innerText()).replaceAll("\u2060", "").replace(/\s/g, " ");
    await eventually(text).toContain(MARKUP);
    expect(await text()).not.toMatch(/\[31m|\u241b/);
    const made = ".codicon-bug, b, a[href*=closeWindow], a[data-href*=closeWindow]";
    expect(await thing.locator(made).count()).toBe(0);
  };

  step("an untrusted folder shows a run from the CLI live, and resumes it only once trusted", async () => {
    await ui.showSidebar();
    await ui.page.getByText("In an untrusted folder Stepwell only reads").waitFor();

    project.hold("1.1");
    const cli = project.cli("run", "plans/terminal.md", "--yes", "--agent-command", project.agentCommand);
    await eventually(() => project.agentOn("1.1")).toBeTruthy();
    await eventually(() => ui.spoken("Write from afar")).toContain("running");
    cli.child.kill("SIGINT");
    expect(await cli.exit).toBe(130);
    await eventually(() => ui.spoken("From the terminal")).toContain("interrupted");

    project.release();
    const marker = path.join(repository.scratch, "ran");
    const unrig = riggedGit(repository, marker);
    const files = () => [repository.root, repository.env.STEPWELL_HOME].flatMap(timesUnder);
    const before = files();
    await ui.page.reload();
    await ui.showSidebar();
    await eventually(() => ui.spoken("From the terminal")).toContain("interrupted");
    await ui.tooltip(ui.row("Write from afar"), /stopped, with its work kept/);
    await ui.screenshot("untrusted");
    await ui.menuAction("From the terminal", "Show Log");
    await ui.choice("History").click();
    await eventually(ui.editorText).toContain("1.1");
    await ui.row("parts.md").click();
    await eventually(ui.editorText).toContain("Write two");
    await ui.command("Stepwell: Refresh");
    expect(await ui.spoken("From the terminal")).toContain("interrupted");
    expect(files()).toEqual(before);
    expect(fs.existsSync(marker)).toBe(false);
    repository.git("status");
    expect(fs.existsSync(marker)).toBe(true);
    unrig();

    await ui.trust();
    await ui.toast("“From the terminal” is complete").waitFor();
    expect(landed("from-the-terminal")).toEqual(["1.1"]);
  });

  step("the example plan is approved by a click, runs side by side, and ends as a branch", async () => {
    const before = repository.snapshot();
    project.hold("1.1", "1.2", "1.3");
    await runPlan("plan.md");
    await eventually(ui.editorText).toContain("Apply discount codes");
    await eventually(() => ui.badge.innerText()).toBe("1");
    await ui.toast("Checkout").waitFor();
    await ui.screenshot("approval");
    await approveInNotification();

    for (const task of ["1.1", "1.2", "1.3"]) await eventually(() => project.agentOn(task)).toBeTruthy();
    await eventually(() => ui.spoken("1.1 Format money")).toContain("running");
    await eventually(() => ui.spoken("1.2 Apply discount")).toContain("running");
    await eventually(() => ui.spoken("1.3 Work out sales tax")).toContain("running");
    expect(await ui.spoken("1.4 Charge")).toContain("pending");
    expect(await ui.status.innerText()).toContain("Stepwell 0/6");
    await ui.screenshot("running");

    project.release();
    await ui.toast("“Checkout” is complete").waitFor();
    await ui.screenshot("complete");
    expect(landed("checkout")).toEqual(["1.1", "1.2", "1.3", "1.4", "2.1", "2.2"]);
    expect(repository.snapshot()).toEqual(before);
    const variables = project.agentVariables();
    expect(variables.PATH.split(path.delimiter)).not.toContain("/usr/bin");
    expect(Object.keys(variables).filter((name) => /^(VSCODE|ELECTRON)_/.test(name))).toEqual([]);
  });

  step("a task's diff, its logs and the run's report open from the tree", async () => {
    await ui.inlineAction("1.2 Apply discount", "Show Diff");
    await ui.page.locator(".multiDiffEntry", { hasText: "discount.test.js" }).waitFor();
    await eventually(ui.editorText).toContain("export function applyDiscount");
    await ui.screenshot("diff");

    await ui.unfold("1.2 Apply discount");
    await eventually(() => ui.spoken("2 attempts")).toContain("failed");
    await ui.tooltip(ui.row("1.2 Apply discount"), /2 attempts.*✓ npm test · passed/s);
    await ui.screenshot("evidence");
    await ui.row(/^npm test/).click();
    await eventually(ui.editorText).toMatch(/(ok \d+ -|✔) /);

    await ui.inlineAction("1.2 Apply discount", "Show Log");
    await ui.choice("History").waitFor();
    await ui.screenshot("logs");
    await ui.choice(/failed for .*1\.2/).click();
    await eventually(ui.editorText).toMatch(/(not ok|✖).*never goes below zero/);

    await ui.menuAction("Checkout", "Show Report");
    await ui.webview.getByText("A discount code lowers the price").first().waitFor();
    await ui.screenshot("report");
  });

  step("delivery by merge brings the work to the user's branch, and the run's can then go", async () => {
    await ui.inlineAction("Checkout", "Deliver…");
    await ui.choice("Merge into main").waitFor();
    await ui.screenshot("deliver");
    await ui.choice("Merge into main").click();
    await ui.toast("Clean Up").waitFor();
    await eventually(() => ui.spoken("Checkout")).toContain("delivered");
    expect(landed("checkout")).toEqual([]);
    expect(repository.read("src/receipt.js")).toContain("receipt");
    expect(repository.git("status", "--porcelain")).toBe("");

    await ui.menuAction("Checkout", "Clean Up");
    await ui.toast("Removed").waitFor();
    expect(repository.git("branch", "--list", "stepwell/checkout")).toBe("");
  });

  step("a run survives a reload, stops its agent when paused, and ends when resumed", async () => {
    project.hold("1.1");
    await runPlan("slow.md");
    await approveOnPage();
    await eventually(() => project.agentOn("1.1")).toBeTruthy();

    const first = project.agentOn("1.1");
    await ui.page.reload();
    await eventually(() => project.agentOn("1.1")).toSatisfy((pid) => pid !== 0 && pid !== first);

    await ui.showSidebar();
    await ui.command("Stepwell: Pause");
    await eventually(() => ui.spoken("Slow notes")).toContain("paused");
    await eventually(() => project.agentOn("1.1")).toBe(0);
    await ui.screenshot("paused");
    project.release();
    await ui.inlineAction("Slow notes", "Resume");
    await ui.toast("“Slow notes” is complete").waitFor();
    expect(landed("slow-notes")).toEqual(["1.1"]);
  });

  step("a failed task is retried with a hint from its gate, and its title stays plain text", async () => {
    await runPlan("colour.md");
    await approveOnPage();
    const toast = ui.toast("Retry");
    await toast.waitFor();
    expect(await toast.locator(".notification-list-item-message a").count()).toBe(0);
    await expectPlain(ui.row(/^1\.1 Paint/));
    await ui.screenshot("failed");

    // Dismissing the notification loses nothing: the gate is at the top of the tree.
    await ui.command("Notifications: Clear All Notifications");
    await ui.row("").click();
    await eventually(ui.editorText).toContain("which colour");
    await ui.choice("Retry").waitFor();
    await ui.screenshot("options");
    expect(await ui.page.locator(".codicon-bug").count()).toBe(0);
    await ui.choice("Retry").click();
    await ui.type("Retry", "Use teal");
    await ui.toast("“Colours” is complete").waitFor();
    await eventually(editor.output).toContain(`Paint ${MARKUP}`);
    await eventually(editor.output).toContain("does not say which colour");
    expect(editor.output()).not.toContain("\u001b");
    expect(landed("colours")).toEqual(["1.1"]);
  });

  step("delivery by squash makes one commit on the user's branch", async () => {
    const before = repository.git("rev-parse", "main");
    await ui.inlineAction(/^Colours/, "Deliver…");
    await ui.choice("Squash into main").click();
    await eventually(() => ui.spoken(/^Colours/)).toContain("delivered");
    expect(repository.git("log", "-1", "--format=%P", "main")).toBe(before);
    expect(repository.git("rev-parse", "main")).not.toBe(repository.git("rev-parse", "stepwell/colours"));
    expect(repository.exists("notes/colour.md")).toBe(true);
    expect(repository.git("status", "--porcelain")).toBe("");
  });

  step("a run of the CLI's shows what its agent says, as plain text, and is steered from here", async () => {
    project.hold("1.1");
    project.say(`\u001b[31m${MARKUP}\u001b[0m`);
    const cli = project.cli("run", "plans/steered.md", "--yes", "--agent-command", project.agentCommand);
    await expectPlain(ui.row("Write as told"));
    await expectPlain(ui.row(/^Steered/));
    await ui.tooltip(ui.row("Write as told"), /closeWindow/);
    await expectPlain(ui.hover);
    await ui.tooltip(ui.status, /Implementing 1\.1/);
    await expectPlain(ui.hover);
    await ui.screenshot("status");

    await ui.hover.getByText("Pause").click();
    expect(await cli.exit).toBe(3);
    await eventually(() => ui.status.innerText()).toContain("paused");
    await ui.command("Stepwell: Amend…");
    await expectPlain(ui.choice("Steered"));
    await ui.page.keyboard.press("Escape");

    project.say("");
    project.release();
    await ui.inlineAction(/^Steered/, "Resume");
    await expectPlain(ui.toast("is complete"));
    await ui.command("Stepwell: Show Output");
    await eventually(() => ui.page.locator(".part.panel").innerText()).toMatch(/\[info\]\s\[steered/);
    await ui.screenshot("output");
    await ui.command("View: Toggle Panel Visibility");
  });

  step("a finished run is amended, has a task undone, and opens to be tried", async () => {
    await ui.menuAction("Slow notes", "Amend…");
    await ui.type("Amend", "Add notes/more.md");
    await ui.toast("“Slow notes” is complete").waitFor();
    const files = () => repository.git("ls-tree", "-r", "--name-only", "stepwell/slow-notes", "notes");
    expect(files()).toBe("notes/more.md\nnotes/slow.md");

    await ui.menuAction("Add notes/more.md", "Undo Task");
    await ui.confirm("Undo Task");
    await eventually(files).toBe("notes/slow.md");
    await eventually(() => ui.spoken("Slow notes")).toContain("completed");

    await ui.menuAction("Slow notes", "Open Result");
    await ui.choice("In a terminal").click();
    await ui.page.locator(".part.panel").getByText("slow-notes").first().waitFor();
    await ui.screenshot("result");
    await ui.command("Terminal: Kill All Terminals");
  });

  step("Create Config opens the file that it wrote", async () => {
    await ui.command("Stepwell: Create Config");
    await eventually(ui.editorText).toContain("npm test");
    await ui.screenshot("config");
    expect(repository.read(".stepwell/config.json")).toContain("npm test");
  });

  step("a plan that cannot run gives one message and no run", async () => {
    await runPlan("circular.md");
    await ui.toast("1.2").waitFor();
    await ui.screenshot("refused");
    expect(await ui.page.locator(".notification-toast .codicon-error").count()).toBe(1);
    expect(await ui.toast("1.2").innerText()).not.toContain("unexpected");
    expect(repository.git("branch", "--list", "stepwell/loop*")).toBe("");
  });

  step("a plan out of sight cannot be approved, and cancelling closes its question", async () => {
    await runPlan("unwanted.md");
    await eventually(ui.editorText).toContain("Write nothing");
    await ui.toast("Approve").waitFor();
    await ui.command("View: Close All Editors");
    await approveInNotification();
    await eventually(ui.editorText).toContain("Write nothing");
    expect(await ui.badge.innerText()).toBe("1");

    await ui.command("Stepwell: Cancel");
    await ui.confirm("Cancel Run");
    await eventually(() => ui.spoken("Unwanted")).toContain("cancelled");
    await eventually(ui.editorText).not.toContain("Options:");
    await ui.status.waitFor({ state: "hidden" });
  });

  step("a plan from the sidebar has lenses, which run a single task or a phase", async () => {
    await ui.row("parts.md").click();
    await ui.lens("Run plan (2 tasks)").waitFor();
    await ui.screenshot("lenses");
    await ui.lens("Run task").last().click();
    await approveOnPage();
    await ui.toast("“Parts” is complete").waitFor();
    expect(landed("parts")).toEqual(["1.2"]);

    await ui.tidy();
    await ui.row("halves.md").click();
    await ui.lens("Run phase").nth(1).click();
    await approveOnPage();
    await ui.toast("“Halves” is complete").waitFor();
    expect(landed("halves")).toEqual(["2.1"]);
  });

  step("Optimise Plan leads to an approval that shows the gain, with the new plan beside it", async () => {
    await ui.command("Stepwell: Optimise Plan…");
    await ui.choice("wide.md").click();
    await eventually(ui.editorText).toMatch(/critical\spath\sgoes\sfrom/);
    await ui.toast("Approve").waitFor();
    const tabs = ui.page.locator(".editor-group-container").last().getByRole("tab");
    await eventually(() => tabs.allInnerTexts()).toEqual([
      expect.stringContaining("plan.md"),
      expect.stringMatching(/01-.*\.md/),
    ]);
    expect(await tabs.first().getAttribute("aria-selected")).toBe("true");
    await ui.screenshot("optimised");
    await approveOnPage();
    await ui.toast("“List” is complete").waitFor();
  });

  step("an ai-spec-auto run shows live, has its gate approved, and is taken over", async () => {
    const file = ".ai-spec/current-run.json";
    const state = () => JSON.parse(repository.read(file));
    const runtimeState = async (...args) => expect(await project.cli("runtime-state", ...args).exit).toBe(0);
    await ui.showSidebar();
    await ui.page.locator(".sidebar .pane").first().hover();
    await ui.page.locator(".sidebar").getByRole("button", { name: "Collapse All" }).click();

    repository.write({ [file]: "{ half" });
    await eventually(() => ui.spoken("ai-spec-auto")).toContain("not valid JSON");
    await ui.screenshot("ai-spec-damaged");
    expect(await ui.spoken("Halves")).toContain("completed");
    fs.rmSync(path.join(repository.root, ".ai-spec"), { recursive: true });
    await ui.row("ai-spec-auto").waitFor({ state: "hidden" });

    const plan = path.join(repository.scratch, "run-plan.json");
    repository.write({
      [plan]: JSON.stringify({
        kind: "run-plan",
        task: { raw_input: "Keep a diary", change_id: "diary" },
        flow: { id: "prd-to-delivery" },
        plan: { first_handoff: "requirement-analyst" },
      }),
    });
    const run = /^Keep a diary/;
    await runtimeState("bootstrap", "--run-plan", plan);
    await eventually(() => ui.spoken(run)).toContain("planned");
    await eventually(() => ui.spoken("current role")).toContain("requirement-analyst");
    await ui.inlineAction(run, "Take Over in Stepwell");
    await ui.toast("openspec/changes/diary/tasks.md does not exist").waitFor();
    await ui.tidy();

    await runtimeState("gate-blocked", "--gate", "before-implementation", "--blocked-reason", MARKUP);
    await eventually(() => ui.badge.innerText()).toBe("1");
    await ui.row("waiting for before-implementation approval").waitFor();
    await ui.screenshot("ai-spec");
    await ui.row("Approve before-implementation").click();
    await ui.dialog.getByText(MARKUP).waitFor();
    await ui.screenshot("ai-spec-gate");
    expect(state().pending_gate).toBe("before-implementation");
    await ui.confirm("Approve");
    await eventually(() => ui.spoken(run)).toContain("running");
    await eventually(() => ui.spoken("current role")).toContain("frontend-implementer");

    repository.write({
      "openspec/changes/diary/tasks.md": "# Diary\n\n## 1. Pages\n\n- [ ] 1.1 Write notes/diary.md\n",
    });
    await ui.menuAction(run, "Take Over in Stepwell");
    await ui.dialog.waitFor();
    await ui.screenshot("ai-spec-take-over");
    await ui.confirm("Take Over");
    await approveOnPage();
    await ui.toast("“Diary” is complete").waitFor();
    await ui.screenshot("ai-spec-taken");
    expect(landed("diary")).toEqual(["1.1"]);
    expect(state().events.at(-1)).toMatchObject({
      status: "cancelled",
      message: "taken over by Stepwell run diary",
    });
  });

  step("the in-host suite passes in this editor too", async () => {
    const other = createRepository({ "plan.md": notesPlan("In the host", ["Write inside", "inside.md"]) });
    onTestFinished(other.remove);
    // An editor of its own, because trust can be turned off only for all of a server's windows.
    const trusting = await startEditor({
      ...{ programs, repository: other, vsixes: [path.join(repository.scratch, "stepwell.vsix")] },
      ...{ settings: { "stepwell.agentCommand": project.agentCommand }, args: ["--disable-workspace-trust"] },
    });
    try {
      await trusting.page.close();
      await trusting.runInHost(other.root);
    } finally {
      await trusting.stop();
    }
    expect(other.exists("notes/inside.md")).toBe(true);
  });

  step("in a workspace of several folders, each run belongs to its own, and is told of once", async () => {
    const other = createRepository({ "second-plan.md": notesPlan("Elsewhere", ["Write there", "there.md"]) });
    onTestFinished(other.remove);
    const [second, linked] = ["second", "linked"].map((name) => path.join(repository.scratch, name));
    fs.cpSync(other.root, second, { recursive: true });
    repository.git("worktree", "add", "--detach", linked);
    const workspace = path.join(repository.scratch, "all.code-workspace");
    const folders = [repository.root, second, linked].map((folder) => ({ path: folder }));
    repository.write({ [workspace]: JSON.stringify({ folders }) });
    // The web editor shows the workspace before its folders, and one that is trusted that early stays empty.
    await eventually(async () => {
      await ui.page.goto(`${editor.url}?${new URLSearchParams({ workspace })}`);
      await ui.page.locator(".explorer-folders-view", { hasText: "second" }).waitFor({ timeout: 10_000 });
      return true;
    }).toBe(true);
    await ui.trust();
    await ui.tidy();
    await ui.showSidebar();
    await eventually(() => ui.spoken(/^From the terminal/)).toMatch(/completed · (project|linked)$/);
    expect(await ui.page.getByRole("treeitem", { name: /^From the terminal/ }).count()).toBe(1);

    project.hold("1.1");
    await runPlan("second-plan.md");
    await eventually(() => ui.spoken("Run “Elsewhere”")).toMatch(/second$/);
    await ui.screenshot("multi-root");
    await approveOnPage();
    await eventually(() => ui.spoken(/^Elsewhere/)).toContain("working · second");
    project.release();
    await ui.toast("“Elsewhere” is complete").waitFor();
    expect(repository.git("-C", second, "show", "stepwell/elsewhere:notes/there.md")).toContain("Notes");
    expect(repository.git("branch", "--list", "stepwell/elsewhere")).toBe("");

    // The extension hears of an added folder before it hears whether that is trusted.
    await record(other, "halted", smoothRun({ ...SHAPES.chain(1), title: "Halted" }, 1));
    const before = timesUnder(other.root);
    repository.write({ [workspace]: JSON.stringify({ folders: [...folders, { path: other.root }] }) });
    await ui.confirm("Yes");
    await ui.toast("“Halted” was interrupted. Resume it?").waitFor();
    expect(timesUnder(other.root)).toEqual(before);
  });

  step(
    "a project in a subfolder gets its own config and runs its plan, whose damaged journal is repaired",
    async () => {
      const other = createRepository({
        "shop/package.json": "{}",
        "shop/inner-plan.md": notesPlan("Inner", ["Write inside", "inside.md"]),
      });
      onTestFinished(other.remove);
      const top = path.join(repository.scratch, "top");
      fs.cpSync(other.root, top, { recursive: true });
      await ui.page.goto(`${editor.url}?${new URLSearchParams({ folder: path.join(top, "shop") })}`);
      await ui.trust();
      await ui.tidy();
      await ui.showSidebar();
      await ui.command("Stepwell: Create Config");
      await ui.page.locator(".tab.active", { hasText: "config.json" }).waitFor();
      expect(repository.git("-C", top, "status", "--short")).toBe("?? shop/.stepwell/");
      await runPlan("inner-plan.md");
      await approveOnPage();
      await ui.toast("“Inner” is complete").waitFor();
      expect(repository.git("-C", top, "show", "stepwell/inner:shop/notes/inside.md")).toContain("Notes");

      const runs = path.join(top, ".git/stepwell/runs");
      await eventually(() => leaseHolder(path.join(runs, "inner/lock"))).toBeUndefined();
      const journal = path.join(runs, "inner/journal.jsonl");
      const damaged = fs.readFileSync(journal, "utf8").replace(/\n(.*\n)/, "\n$1$1");
      fs.writeFileSync(journal, damaged);
      await ui.command("Stepwell: Refresh");
      await ui.row("cannot be read").click();
      await ui.screenshot("repair");
      await ui.confirm("Repair");
      await eventually(ui.editorText).toContain("Every journal can be read.");
      await eventually(() => ui.spoken(/^Inner/)).toContain("1/1 · completed");
      expect(fs.readFileSync(`${journal}.damaged-1`, "utf8")).toBe(damaged);
      await ui.screenshot("repaired");
    },
  );
});
