import fs from "node:fs";
import { expect, test } from "vitest";
import { plans, roles, started, TASKS } from "../support/intake.ts";
import { critical, finds, NO_BAD_FILE, says, scenario, writes } from "../support/scenario.ts";

const yes = { options: { yes: true } };
const atApproval = async (spec) => (await started(spec)).answer("confirm");
const ALL = { covers: "R1, R2, R3" };

const UNSOUND = [
  ["a cycle", plans({ 1: { ...ALL, requires: "2" }, 2: { requires: "1" } }), /circ|cycle/i],
  ["a dropped requirement", plans({ 1: { covers: "R2, R3" } }), /R1 is dropped/],
  ["a path outside the repository", plans({ 1: { ...ALL, files: ["../outside"] } }), /outside/],
  ["no plan", says({ reason: "I would rather not" }), /No plan was returned. I would rather not/],
  ["prose", says({ plan: "Just do it." }), /no tasks/i],
];

test.each(UNSOUND)("%s goes back to the planner, which may correct it", async (_, draft, reason) => {
  const run = await started({ ...yes, planner: [draft, plans()] });
  expect([run.mode, run.calls("planner")[1].anchor.problems.join()]).toEqual([
    "completed",
    expect.stringMatching(reason),
  ]);
});

test.each(UNSOUND)(
  "%s that outlasts two revisions is stopped with the reason, even with --yes",
  async (_, draft, reason) => {
    const run = await started({ ...yes, planner: draft });
    expect([run.gates, run.gate.detail, run.calls("planner").length]).toEqual([
      ["plan-unsound"],
      expect.stringMatching(reason),
      3,
    ]);
    expect([run.view.tasks, run.calls("implementer")]).toEqual([[], []]);
  },
);

test("the user can let a dropped requirement go, and the report says so", async () => {
  const run = await (await started({ ...yes, planner: plans({ 1: { covers: "R2, R3" } }) })).answer("drop");
  expect([run.mode, await run.report()]).toEqual([
    "completed",
    expect.stringContaining("Dropped the requirement R1"),
  ]);
});

test("warnings that remain are shown as risks", async () => {
  const run = await atApproval({ planner: plans({ 1: { covers: "R1, R2" } }) });
  expect([run.calls("planner").length, run.gate.detail]).toEqual([
    3,
    expect.stringMatching(/Risks:[\s\S]*R3/),
  ]);
});

test("a planner can neither reword a requirement nor tick a task", async () => {
  const plan =
    "---\nstepwell: 1\n---\n# Notes\n## Requirements\n- R1 (could): Whatever\n### 1 All\n- covers: R1, R2, R3\n- done: yes\n";
  const run = await started({ ...yes, planner: says({ plan: `\`\`\`markdown\n${plan}\`\`\`` }) });
  expect([run.landed(), run.document("plan.md")]).toEqual([
    ["1"],
    expect.stringContaining("R1 (must): Lists notes"),
  ]);
});

test("only a high-risk plan gets a model's review, and the planner answers its findings", async () => {
  expect(roles(await atApproval())).toEqual(["analyst", "planner"]);
  const run = await atApproval({
    planner: plans({ 1: { ...ALL, level: "L2" } }),
    reviewer: [finds(critical("No security check")), finds({ severity: "minor", message: "Thin" })],
  });
  expect(roles(run)).toEqual(["analyst", "planner", "reviewer", "planner", "reviewer"]);
  expect(run.calls("reviewer")[0].anchor).toMatchObject({
    focus: "plan",
    plan: { text: expect.stringContaining("level: L2") },
  });
  expect([run.calls("planner")[1].anchor.problems.join(), run.gate.detail]).toEqual([
    expect.stringContaining("No security check"),
    expect.stringContaining("minor: Thin"),
  ]);
});

const ROUTES = {
  routes: [{ label: "Files", risk: "Slow", effort: "Little", when: "Few notes" }, { label: "Database" }],
  recommended: "Files",
};

test("routes are set side by side; only one that the draft does not follow is planned anew", async () => {
  const recommended = await atApproval({ planner: plans(TASKS, ROUTES) });
  expect(recommended.gate).toMatchObject({
    kind: "route",
    recommended: "1",
    options: [{ risk: "Slow", effort: "Little", when: "Few notes" }, {}, { id: "other" }],
  });
  expect([(await recommended.answer("1")).gates, recommended.calls("planner").length]).toEqual([
    ["before-implementation"],
    1,
  ]);
  const other = await (await atApproval({ planner: plans(TASKS, ROUTES) })).answer("2");
  expect([other.gates, other.calls("planner")[1].anchor.route]).toEqual([
    ["before-implementation"],
    "Database",
  ]);
});

const phaseFile = (run) =>
  `.stepwell/runs/${run.id}/phases/${fs.readdirSync(`${run.repo.root}/.stepwell/runs/${run.id}/phases`)[0]}`;

test("task detail is only in phases/, and the plan can be revised in words and by hand, as often as wanted", async () => {
  const run = await atApproval({
    planner: [plans({ 1: { ...ALL, spec: "The detail." } }), plans({ 1: ALL, 2: {} })],
  });
  expect([
    run.document("plan.md").includes("The detail."),
    run.repo.read(phaseFile(run)).includes("The detail."),
  ]).toEqual([false, true]);
  run.repo.write({ [phaseFile(run)]: run.repo.read(phaseFile(run)).replace("The detail.", "My own words.") });
  await run.answer("revise", "Add a second task");
  expect(run.calls("planner")[1].anchor).toMatchObject({
    purpose: "revise",
    request: "Add a second task",
    current: expect.stringContaining("My own words."),
  });

  run.repo.write({ [phaseFile(run)]: `${run.repo.read(phaseFile(run))}\n### 3 By hand\n- requires: 9\n` });
  expect((await run.answer("reload")).gate.question).toContain("cannot be run");
  run.repo.write({
    [phaseFile(run)]: run.repo.read(phaseFile(run)).replace("requires: 9", "verify: `test -e 3.txt`"),
  });
  expect((await run.answer("recheck")).gate).toMatchObject({
    kind: "before-implementation",
    detail: expect.stringContaining("test -e 3.txt"),
  });
  expect([(await run.answer("approve")).mode, run.landed().sort()]).toEqual(["completed", ["1", "2", "3"]]);
});

test("revising a plan of the user's own in words leaves their file alone", async () => {
  const run = await scenario({ options: { yes: false }, planner: plans({ 1: {}, 2: {} }), tasks: { 1: {} } });
  const written = run.repo.read(run.plan);
  await (await run.answer("revise", "More")).answer("approve");
  expect([run.landed().sort(), run.repo.read(run.plan)]).toEqual([["1", "2"], written]);
});

const stuck = (planner) =>
  scenario({
    check: NO_BAD_FILE,
    config: { limits: { retriesPerClass: 0 } },
    planner,
    tasks: { 1: {}, 2: { requires: "1", does: writes("bad") } },
  });

test("replanning from a failure gives the planner the facts, needs approval even with --yes, and keeps finished work", async () => {
  const run = await (await stuck(plans({ 3: { verify: "test -e 3.txt" } }))).answer("replan", "Go round it");
  expect(run.calls("planner")[0].anchor).toMatchObject({
    purpose: "replan",
    finished: ["1"],
    request: expect.stringMatching(/Go round it[\s\S]*bad exists/),
  });
  expect([run.gates, run.gate.detail]).toEqual([
    ["replan"],
    expect.stringMatching(/Added: 3[\s\S]*Dropped: 2[\s\S]*test -e 3.txt/),
  ]);
  expect([(await run.answer("accept")).mode, run.landed()]).toEqual(["completed", ["1", "3"]]);
});

test.each(["discard", "accept"])(
  "after `%s` of a plan that leaves the failed task as it was, its gate is back",
  async (option) => {
    const run = await (await stuck(plans({ 1: {}, 2: { requires: "1" } }))).answer("replan");
    expect([(await run.answer(option)).gates, run.task("2").attempts]).toEqual([["task-failed"], 1]);
  },
);

test("a planner cannot give new work the id of a finished task", async () => {
  const run = await (await stuck(plans({ 1: { title: "Something new" } }))).answer("replan");
  expect([run.gates, run.gate.detail]).toEqual([
    ["plan-unsound"],
    expect.stringContaining("Task 1 has landed"),
  ]);
});

test("the rest can be replanned on request, even after the run completed", async () => {
  const run = await scenario({ planner: plans({ 1: {}, 2: {} }), tasks: { 1: {} } });
  await (await run.steer({ type: "replan", text: "One more" })).answer("accept");
  expect([run.mode, run.landed()]).toEqual(["completed", ["1", "2"]]);
});

test("a task that produced nothing is split by the planner, once, and no unapproved command comes with the parts", async () => {
  const run = await scenario({
    planner: plans({
      1: { title: "First half", verify: "touch $FLAGS/unapproved" },
      2: { title: "Second half" },
    }),
    tasks: {
      5: { verify: "test -e 5-1.txt -a -e 5.txt", does: ["true", "true", writes("5.txt")] },
      6: { requires: "5" },
    },
  });
  expect([run.mode, run.landed(), run.calls("planner").length, run.flagged("unapproved")]).toEqual([
    "completed",
    ["5-1", "5", "6"],
    1,
    false,
  ]);
  expect(run.calls("implementer", "5")[1].anchor.direction).toContain("Second half");
});

test("a profile chooses the implementer's speciality, and a project can override a prompt", async () => {
  const run = await scenario({
    config: { profile: "backend" },
    files: { ".stepwell/prompts/reviewer.md": "Our own review of {{ run }}" },
    tasks: { 1: {} },
  });
  expect(run.calls().map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("Validate input at the boundary"),
    "Our own review of demo\n",
  ]);
});

test("a critical finding on the plan that outlasts the revisions needs a waiver, even with --yes", async () => {
  const run = await started({
    ...yes,
    planner: plans({ 1: { ...ALL, level: "L2" } }),
    reviewer: [...Array(3).fill(finds(critical("Plain passwords"))), finds()],
  });
  expect([run.gates, run.calls("implementer")]).toEqual([["plan-unsound"], []]);
  expect([(await run.answer("go-on")).mode, run.view.caveats.join()]).toEqual([
    "completed",
    expect.stringContaining("Plain passwords"),
  ]);
});

test("a planner's list of excuses is no plan", async () => {
  const run = await scenario({
    planner: says({ plan: "I cannot split this:\n\n1. It is atomic\n2. It is tiny" }),
    tasks: { 1: ["true", writes("a")] },
  });
  expect(run.landed()).toEqual(["1"]);
});

test("a chosen route holds through a revision", async () => {
  const run = await (await (await atApproval({ planner: plans(TASKS, ROUTES) })).answer("2")).answer(
    "revise",
    "More",
  );
  expect([run.gates, run.calls("planner").at(-1).anchor.route]).toEqual([
    ["before-implementation"],
    "Database",
  ]);
});

test("edits made while the planner works are saved, and the approval gate says where", async () => {
  const edits =
    'for file in "$PROJECT"/.stepwell/runs/*/phases/*.md; do echo "My late words" >> "$file"; done\n';
  const run = await atApproval({
    before: (repo) => Object.assign(repo.env, { PROJECT: repo.root }),
    planner: [plans(), edits + plans()],
  });
  const saved = /saved in (.*)/.exec((await run.answer("revise", "More")).gate.detail)[1];
  expect(run.repo.read(`${saved}/phases/${fs.readdirSync(`${saved}/phases`)[0]}`)).toContain("My late words");
});

test("an edit that puts new work under a landed task's id cannot be accepted", async () => {
  const run = await stuck();
  run.repo.write({ [run.plan]: run.repo.read(run.plan).replace("Task 1", "Add rate limiting") });
  expect((await run.drive()).view.gates.at(-1).detail).toContain("Task 1 has landed");
});
