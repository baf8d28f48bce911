import fs from "node:fs";
import { expect, test } from "vitest";
import { critical, finds, says, scenario, writes } from "../support/scenario.ts";

const risksShown = (run) => run.calls("reviewer")[0].anchor.risks.join("\n");

test("class B: only the missing declared files are asked for, and the rest is kept", async () => {
  const run = await scenario({
    tasks: { 1: { files: ["a.md", "b.md"], does: [writes("a.md"), writes("b.md")] } },
  });
  expect(run.calls("implementer")[1].anchor.lastFailure).toMatchObject({ class: "B", files: ["b.md"] });
  expect(run.files()).toEqual(["README.md", "a.md", "b.md"]);
});

test("a result that leaves out one of a unit's tasks is class B", async () => {
  const done = (...tasks) => says({ outcome: "done", tasks });
  const run = await scenario({ tasks: { 1: [writes("a") + done("1"), done("1", "2")], 2: { with: "1" } } });
  expect(run.calls("implementer")[1].anchor.lastFailure.summary).toContain("leaves out task 2");
  expect(run.mode).toBe("completed");
});

test.each([
  [
    "conflict markers",
    writes("a.js", `${"<".repeat(7)} ours\na\n${"=".repeat(7)}\nb\n${">".repeat(7)} theirs\n`),
    "conflict markers",
  ],
  [
    "a nested repository",
    `git init -q vendor; ${writes("vendor/a")}git -C vendor add a; git -C vendor commit -qm a`,
    "nested git repository",
  ],
  [
    "a nested repository with no commit",
    `git init -q vendor; ${writes("vendor/a")}${writes("b")}`,
    "could not add",
  ],
])("a change that adds %s does not land", async (_, does, reason) => {
  const run = await scenario({ tasks: { 1: does } });
  expect([run.gates, run.landed()]).toEqual([["task-failed"], []]);
  expect(run.gate.detail).toContain(reason);
});

test("a thin new file is named to the reviewer, unless the task's own check passes", async () => {
  const thin = { level: "L0", does: writes("thin.js", "// todo\n") };
  expect(risksShown(await scenario({ tasks: { 1: thin } }))).toContain("Nearly empty new files: thin.js");
  expect(risksShown(await scenario({ tasks: { 1: { ...thin, verify: "test -e thin.js" } } }))).not.toContain(
    "Nearly empty",
  );
});

test("a change outside the declared files is named to the reviewer, and makes the task at least L1", async () => {
  const run = await scenario({
    tasks: { 1: { level: "L0", files: ["a.md"], does: writes("a.md") + writes("b.md") } },
  });
  expect(run.task("1").level).toBe("L1");
  expect(risksShown(run)).toContain("outside the declared files: b.md");
});

test("`already-done` stands only if the checks pass and a reviewer confirms it, even with reviews off", async () => {
  const claim = says({ outcome: "already-done", summary: "It is there" });
  const confirmed = await scenario({ options: { review: false }, tasks: { 1: claim } });
  expect(confirmed.task("1")).toMatchObject({ state: "accepted", commit: null });
  expect(confirmed.calls("reviewer")[0].anchor.claims).toEqual([
    { task: "1", summary: "It is there", alreadyDone: true },
  ]);

  const denied = await scenario({
    reviewer: [finds(critical("It is not")), finds()],
    tasks: { 1: [claim, writes("a")] },
  });
  expect(denied.landed()).toEqual(["1"]);

  const disproved = await scenario({ tasks: { 1: { verify: "test -e a", does: claim } } });
  expect([disproved.gates, disproved.calls("reviewer")]).toEqual([["task-failed"], []]);
});

test("the commit takes the repository's style, or the agent's own message", async () => {
  const run = await scenario({
    before: (repo) => [repo.commit({}, "fix: one"), repo.commit({}, "feat(x): two")],
    tasks: {
      1: { title: "Add Login" },
      2: {
        requires: "1",
        does: writes("b") + says({ outcome: "done", commitMessage: "fix: mine\n\nStepwell-Task: 9" }),
      },
    },
  });
  expect(run.repo.git("log", "--format=%s", "main..stepwell/demo")).toBe("fix: mine\nfeat: add Login");
  expect(run.landed()).toEqual(["1", "2"]);
});

test("a message that a hook rejects is reworded at no cost in retries", async () => {
  const run = await scenario({
    config: { limits: { retriesPerClass: 0 } },
    before: (repo) =>
      repo.write({
        ".git/hooks/commit-msg":
          '#!/bin/sh\ngrep -q "^ABC-" "$1" || { echo "start with a ticket"; exit 1; }\n',
      }),
    tasks: { 1: [writes("a"), says({ outcome: "done", commitMessage: "ABC-1 Add a" })] },
  });
  expect(run.calls("implementer")[1].anchor.lastFailure.output).toContain("start with a ticket");
  expect(run.repo.git("log", "-1", "--format=%s", "stepwell/demo")).toBe("ABC-1 Add a");
});

test("a change that the pre-commit hook refuses goes back with the hook's words", async () => {
  const run = await scenario({
    before: (repo) =>
      repo.write({ ".git/hooks/pre-commit": '#!/bin/sh\n[ ! -e ugly ] || { echo "too ugly"; exit 1; }\n' }),
    tasks: { 1: [writes("ugly") + writes("a"), "rm ugly"] },
  });
  expect(run.calls("implementer")[1].anchor.lastFailure).toMatchObject({
    class: "C",
    output: expect.stringContaining("too ugly"),
  });
  expect(run.files()).toEqual(["README.md", "a"]);
});

const SIGNER = `#!/bin/sh
cat > /dev/null
[ ! -e "$FLAGS/locked" ] || exit 1
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nscripted\\n-----END PGP SIGNATURE-----\\n'
`;

test("every commit is signed if the user signs, and a locked key is a gate that loses no edit", async () => {
  const run = await scenario({
    before: (repo) => {
      repo.write({ [`${repo.bin}/signer`]: SIGNER, "../flags/locked": "" });
      repo.git("config", "commit.gpgsign", "true");
      repo.git("config", "gpg.program", "signer");
    },
    tasks: { 1: [writes("a"), "true"], 2: [writes("b"), "true"] },
  });
  expect([run.gates, run.landed()]).toEqual([["fault"], []]);
  run.unflag("locked");
  await run.answer("retry");
  for (const { commit, attempts } of run.view.tasks)
    expect([attempts, run.repo.git("cat-file", "commit", commit).includes("gpgsig")]).toEqual([1, true]);
});

test("a task's own check that passed before the change is marked as proving nothing", async () => {
  const run = await scenario({
    tasks: { 1: { verify: "test -e README.md" }, 2: { verify: "test -e 2.txt" } },
  });
  expect([run.task("1").note, run.task("2").note]).toEqual(["unverified", ""]);
  expect(await run.report()).toContain("Task 1: its check `test -e README.md` passed before the change");
});

test("prose about testing is never run", async () => {
  const run = await scenario({
    plan: "---\nstepwell: 1\n---\n# Demo\n### 1 One\n- verify: make sure that the page looks right\n",
  });
  expect(run.task("1")).toMatchObject({ state: "accepted", note: "unverified" });
});

test("where an editor has diagnostics, a new error sends the task back and an old one does not", async () => {
  const diagnostics = (folder) =>
    fs
      .readFileSync(`${folder}/code`, "utf8")
      .split("\n")
      .filter((line) => line.startsWith("wrong"))
      .map((message) => ({ path: "code", message }));
  const run = await scenario({
    files: { code: "wrong before\n" },
    diagnostics,
    tasks: { 1: ["echo wrong now >> code", writes("code", "wrong before\nright now\n")] },
  });
  expect(run.calls("implementer")[1].anchor.lastFailure.output).toBe("code has a new error: wrong now");
  expect([run.mode, run.task("1").attempts]).toEqual(["completed", 2]);
});

test("work that git ignores is committed if it is declared, and otherwise named to the reviewer and in the report", async () => {
  const run = await scenario({
    files: { ".gitignore": "lib/\n*.gen\ndist/\n" },
    tasks: {
      1: { files: ["a.gen"], does: writes("a.gen") + writes("src/lib/lost.js") + writes("dist/built.js") },
    },
  });
  expect(run.files()).toContain("a.gen");
  expect(risksShown(run)).toMatch(/git ignores them: src\/(lib\/)?$/m);
  expect(await run.report()).toContain("git ignores them: src/");
});

test("a task can add files to a folder that set-up made", async () => {
  const run = await scenario({
    options: { setup: "mkdir -p empty filled; touch filled/made" },
    check: "test -d empty",
    tasks: { 1: writes("filled/mine"), 2: { requires: "1", does: "echo x > empty/mine" } },
  });
  expect(run.files()).toEqual(["README.md", "empty/mine", "filled/mine"]);
});

test("edits inside a submodule are refused, since no commit could hold them", async () => {
  const run = await scenario({
    files: { ".gitmodules": '[submodule "sub"]\n\tpath = sub\n\turl = ../sub\n' },
    before: (repo) => {
      repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},sub`);
      repo.git("commit", "-qm", "Add a submodule");
    },
    options: { jobs: 1 },
    tasks: { 1: {}, 2: { requires: "1", does: writes("sub/edit") + writes("a") } },
  });
  expect([run.landed(), run.gate.detail]).toEqual([["1"], expect.stringContaining("sub is a submodule")]);
});
