import fs from "node:fs";
import { expect, test } from "vitest";
import {
  awaits,
  critical,
  finds,
  hangs,
  NO_BAD_FILE,
  planOf,
  raises,
  says,
  scenario,
  stage,
  until,
  writes,
} from "../support/scenario.ts";

const TASKS = { 1: {}, 2: { requires: "1", files: ["b"], does: [raises("second") + hangs, writes("b")] } };

/** A run whose first task has landed, and whose second was interrupted. */
async function halfDone(spec = {}) {
  const run = await stage({ check: NO_BAD_FILE, tasks: TASKS, ...spec });
  await (await run.create()).interruptAt("second");
  return run.drive({ signal: AbortSignal.abort() });
}

function commitOnBranch({ repo }, files, ...amend) {
  repo.git("checkout", "-q", "stepwell/demo");
  repo.write(files);
  repo.git("add", "-A");
  repo.git("commit", "-qm", "By hand", ...amend);
  const commit = repo.git("rev-parse", "HEAD");
  repo.git("checkout", "-q", "main");
  return commit;
}

const edit = (run, from, to) => run.repo.write({ [run.plan]: run.repo.read(run.plan).replace(from, to) });

test("commits that someone else put on the branch are shown, and built on once they pass the checks", async () => {
  const run = await halfDone();
  commitOnBranch(run, { theirs: "x" });
  await run.drive();
  expect([run.mode, run.calls("implementer").length]).toEqual(["reconcile_workspace", 2]);
  expect(run.gate.detail).toMatch(/By hand[\s\S]*theirs \|/);
  await run.answer("accept");
  expect([run.mode, run.files()]).toEqual(["completed", ["1.txt", "README.md", "b", "theirs"]]);
});

test("a rewritten branch can be accepted, and the old commits do not come back", async () => {
  const run = await halfDone();
  commitOnBranch(run, { "1.txt": "amended\n" }, "--amend");
  await (await run.drive()).answer("accept");
  expect([run.mode, run.file("1.txt")]).toEqual(["completed", "amended"]);
});

test("their commits are not accepted if they fail the checks, and going back saves them first", async () => {
  const run = await halfDone();
  const theirs = commitOnBranch(run, { bad: "x" });
  await (await run.drive()).answer("accept");
  expect(run.gate.question).toContain("cannot be accepted");
  await run.answer("go-back");
  expect([run.mode, run.files().includes("bad")]).toEqual(["completed", false]);
  expect(run.repo.git("for-each-ref", "--contains", theirs)).toContain("refs/stepwell/demo/saved/");
});

test("a branch that is moved while the run works is never overwritten", async () => {
  const run = await stage({
    tasks: { 1: {}, 2: { requires: "1", does: raises("second") + awaits("go") + writes("b") } },
  });
  const driving = (await run.create()).drive();
  await until(() => run.flagged("second") && run.landed().length === 1);
  const theirs = commitOnBranch(run, { theirs: "x" });
  run.flag("go");
  expect([(await driving).mode, run.repo.git("rev-parse", "stepwell/demo")]).toEqual([
    "reconcile_workspace",
    theirs,
  ]);
  expect((await run.answer("accept")).files()).toEqual(["1.txt", "README.md", "b", "theirs"]);
});

test("a gate that the user cleared by hand goes away on resume, and a deleted branch comes back", async () => {
  const run = await halfDone();
  commitOnBranch(run, { theirs: "x" });
  const { id } = (await run.drive()).gate;
  expect((await run.drive()).gate.id).toBe(id);
  run.repo.git("branch", "-D", "stepwell/demo");
  expect([(await run.drive()).mode, run.landed()]).toEqual(["completed", ["1", "2"]]);
});

test("edits to the plan are shown and can be accepted; finished work stays", async () => {
  const run = await halfDone();
  run.repo.write({ [run.plan]: planOf({ 2: { files: ["b"] }, 3: { verify: "test -e 3.txt" } }) });
  await run.drive();
  expect(run.mode).toBe("replan_required");
  expect(run.gate.detail).toMatch(/Changed: 2 .*\(requires\)\nAdded: 3 .*\nCommands:\n.*test -e 3.txt/);
  await run.answer("accept");
  expect([run.mode, run.landed().sort()]).toEqual(["completed", ["1", "2", "3"]]);
});

test("an edited plan can be restored, with the edits saved", async () => {
  const run = await halfDone();
  const approved = run.repo.read(run.plan);
  edit(run, "Task 2", "Something else");
  await (await run.drive()).answer("restore");
  expect([run.mode, run.repo.read(run.plan)]).toEqual(["completed", approved]);
  expect(run.repo.read(`${/saved as (.*)\.$/m.exec(await run.history())[1]}/plan.md`)).toContain(
    "Something else",
  );
});

test("an edited plan with an error cannot be accepted", async () => {
  const run = await halfDone();
  edit(run, "requires: 1", "requires: 7");
  expect((await run.drive()).gate.options.map(({ id }) => id)).toEqual([
    "replan",
    "recheck",
    "keep",
    "restore",
  ]);
  expect((await run.answer("keep")).mode).toBe("completed");
});

test.each([
  ["saved with other line endings", (run) => edit(run, /\n/g, "\r\n")],
  ["deleted", (run) => fs.rmSync(run.plan)],
])("a plan that was %s has not changed in meaning", async (_, change) => {
  const run = await halfDone();
  change(run);
  expect((await run.drive()).mode).toBe("completed");
});

test("in a checklist, ticking a finished item asks nothing, and an inserted item does not take its place", async () => {
  const run = await halfDone({
    plan: "# Demo\n- [ ] One\n- [ ] Two\n",
    does: { 2: [raises("second") + hangs, says({ outcome: "blocked", question: "Well?" })] },
  });
  edit(run, "[ ] One", "[x] One");
  expect((await run.drive()).gates).toEqual(["blocked"]);
  edit(run, "- [x] One", "- [ ] Zero\n- [x] One");
  await (await run.drive()).steer({ type: "answer", gate: run.view.gates.at(-1).id, option: "accept" });
  expect(run.view.tasks.map((task) => [task.title, task.attempts > 0])).toEqual([
    ["Zero", true],
    ["One", true],
    ["Two", true],
  ]);
  expect(run.calls("implementer", "1")).toHaveLength(1);
});

function startConflictingMerge(repo) {
  repo.git("checkout", "-qb", "side");
  repo.commit({ "README.md": "side\n" });
  repo.git("checkout", "-q", "main");
  repo.commit({ "README.md": "main\n" });
  expect(() => repo.git("merge", "side")).toThrow();
}

test("findings are dealt with one at a time, in order, and no agent starts until all are clear", async () => {
  const run = await halfDone();
  commitOnBranch(run, { theirs: "x" });
  edit(run, "Task 2", "Something else");
  startConflictingMerge(run.repo);
  run.repo.write({ b: "uncommitted" });
  expect((await run.drive()).gates).toEqual(["branch-moved"]);
  expect((await run.answer("accept")).gates).toEqual(["plan-changed"]);
  expect([(await run.answer("accept")).gates, run.mode]).toEqual([["repository-busy"], "awaiting_user"]);
  expect(run.gate.question).toContain("git merge --abort");
  run.repo.git("merge", "--abort");
  expect([(await run.answer("recheck")).gates, run.calls("implementer").length]).toEqual([["workspace"], 2]);
  expect((await run.answer("go-on")).mode).toBe("completed");
});

test("lesser workspace findings are recorded, and work goes on", async () => {
  const run = await halfDone();
  run.repo.commit({ other: "x" });
  run.repo.write({ other: "y" });
  run.repo.git("stash", "-q");
  run.repo.write({ unrelated: "z" });
  expect((await run.drive()).mode).toBe("completed");
  const report = await run.report();
  for (const text of ["LOW: main has moved without conflict", "LOW: 1 uncommitted file", "1 stash"])
    expect(report).toContain(text);
});

const dirty = {
  files: { a: "old\n" },
  before: (repo) => repo.write({ a: "mine\n" }),
  tasks: { 1: { files: ["a"], does: "echo more >> a" } },
};

test("uncommitted changes to a planned file are HIGH, even with --yes, and can be taken into the run", async () => {
  const run = await scenario(dirty);
  const before = run.repo.snapshot();
  expect([run.gates, run.gate.options.map(({ id }) => id), run.calls()]).toEqual([
    ["workspace"],
    ["go-on", "take", "clean-up", "pause"],
    [],
  ]);
  await run.answer("take");
  expect([run.mode, run.file("a")]).toEqual(["completed", "mine\nmore"]);
  expect(run.repo.snapshot()).toEqual(before);
});

test("cleaning up first pauses the run, and resuming looks again", async () => {
  const run = await scenario(dirty);
  expect((await run.answer("clean-up")).mode).toBe("paused_by_user");
  run.repo.git("stash", "-q");
  expect((await run.steer({ type: "resume" })).file("a")).toBe("old\nmore");
});

test("a base branch that now conflicts is HIGH", async () => {
  const run = await halfDone();
  run.repo.commit({ "1.txt": "other\n" });
  expect((await run.drive()).gate.question).toContain("now conflicts with this run in 1.txt");
});

async function secondRun(run, plan, options) {
  run.repo.write({ "../second.md": plan.replace("# Demo", "# Second") });
  return run.project.drive(
    await run.project.create(`${run.repo.scratch}/second.md`, { ...run.options, ...options }),
  );
}

test("another unfinished run on the same files is HIGH", async () => {
  const { gates } = await secondRun(await halfDone(), planOf({ 9: { files: ["b"] } }));
  expect(gates[0].question).toContain("Run demo is unfinished");
});

test("a run can be stacked on a healthy run's branch", async () => {
  const run = await scenario({ tasks: { 1: {} }, does: { 9: "cp 1.txt 9.txt" } });
  expect(await secondRun(run, planOf({ 9: {} }), { base: "stepwell/demo" })).toMatchObject({
    mode: "completed",
    base: "stepwell/demo",
  });
});

test.each([
  ["was cancelled", {}, (run) => run.steer({ type: "cancel" })],
  ["has failed", {}, (run) => run.answer("stop")],
  ["has an open critical finding", { reviewer: finds(critical("No")), tasks: { 1: {} } }, () => {}],
])("a stack on a run that %s is unhealthy", async (words, spec, spoil) => {
  const run = await scenario({ tasks: { 1: "false" }, ...spec });
  await spoil(run);
  const { gates } = await secondRun(run, planOf({ 9: {} }), { base: "stepwell/demo" });
  expect(gates).toMatchObject([{ kind: "stack-unhealthy", question: expect.stringContaining(words) }]);
});

test("a link of the stack that cannot be traced is only a warning", async () => {
  const run = await scenario({
    before: (repo) => repo.git("branch", "stepwell/lost"),
    options: { base: "stepwell/lost" },
    tasks: { 1: {} },
  });
  expect([run.mode, (await run.report()).includes("belongs to no known run")]).toEqual(["completed", true]);
});

const withAdvisor = {
  ...dirty,
  config: { agent: "one", agents: { one: { command: "agent" } }, roles: { advisor: "one" } },
};

test("the advisor's advice is kept and shown, and decides nothing", async () => {
  const run = await scenario({
    ...withAdvisor,
    advisor: says({ summary: "Take them", recommended: "take", confidence: "high" }),
  });
  expect([run.gates, run.gate.advice.startsWith("Take them"), run.calls().length]).toEqual([
    ["workspace"],
    true,
    1,
  ]);
  expect(run.document(`advice/${run.gate.id}.md`)).toContain("Confidence: high");
});

test("a gate has its options even when the advisor fails", async () => {
  const run = await scenario({ ...withAdvisor, advisor: "echo rubbish" });
  expect([run.gate.advice, (await run.answer("go-on")).mode]).toEqual([undefined, "completed"]);
});

test("running an unfinished plan again goes on with its run", async () => {
  const run = await halfDone();
  expect([(await run.create()).id, (await run.drive()).mode, run.calls("implementer", "1").length]).toEqual([
    "demo",
    "completed",
    1,
  ]);
  expect((await run.create()).id).toBe("demo-2");
});

test("a live run notices that its plan was edited", async () => {
  const run = await stage({ tasks: { 1: [raises("working") + hangs, writes("a")], 2: { requires: "1" } } });
  const driving = (await run.create()).drive();
  await until(() => run.flagged("working"));
  run.repo.write({ [run.plan]: planOf({ 1: {} }) });
  expect((await driving).gate.detail).toContain("Dropped: 2");
  expect((await run.answer("accept")).landed()).toEqual(["1"]);
});
