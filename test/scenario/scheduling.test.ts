import { expect, test } from "vitest";
import { awaits, finds, raises, scenario, stage, until, writes } from "../support/scenario.ts";

const order = (run) => run.calls().map(({ role, task }) => `${role} ${task}`.trim());

test("independent tasks run side by side, each in a slot with its own number", async () => {
  const meet = (own, other) => `${raises(own)}${awaits(other)}echo "$STEPWELL_SLOT" > ${own}.txt`;
  const run = await scenario({ tasks: { 1: meet("a", "b"), 2: meet("b", "a") } });
  expect([run.file("a.txt"), run.file("b.txt")].sort()).toEqual(["1", "2"]);
});

test("no more agents work at once than --jobs allows", async () => {
  const run = await scenario({
    options: { jobs: 1 },
    implementer:
      'mkdir "$FLAGS/busy" || exit 1; sleep 0.05; echo x > "$STEPWELL_TASK.txt"; rmdir "$FLAGS/busy"',
    tasks: { 1: {}, 2: {}, 3: {} },
  });
  expect(run.view.tasks.map((task) => task.attempts)).toEqual([1, 1, 1]);
});

test("there are no waves: a task starts while an unrelated slow one still runs", async () => {
  const run = await scenario({
    tasks: {
      1: awaits("third") + writes("a"),
      2: {},
      3: { requires: "2 (checkpoint)", does: raises("third") + writes("c") },
    },
  });
  expect(run.mode).toBe("completed");
});

test("the longest remaining path starts first", async () => {
  const run = await scenario({
    options: { jobs: 1, review: false },
    tasks: { 1: {}, 2: { size: "S" }, 3: { requires: "2", size: "L" }, 4: { size: "L" } },
  });
  expect(order(run).slice(0, 2)).toEqual(["implementer 2", "implementer 4"]);
});

test("an `accepted` dependency waits for the review, and `checkpoint` only for the landing", async () => {
  const run = await scenario({
    reviewer: [awaits("checkpoint") + raises("reviewed") + finds(), finds()],
    tasks: {
      1: {},
      2: {
        requires: "1 (checkpoint)",
        does: `test -e 1.txt || exit 1\n${raises("checkpoint")}${awaits("reviewed")}${writes("b")}`,
      },
      3: { requires: "1", does: `test -e "$FLAGS/reviewed" || exit 1\n${writes("c")}` },
    },
  });
  expect(run.view.tasks.map((task) => [task.state, task.attempts])).toEqual(Array(3).fill(["accepted", 1]));
});

test("a phase follows the one before, unless it says otherwise, and a task can wait for a whole phase", async () => {
  const plan = `---\nstepwell: 1\n---\n# Demo\n## Phase 1: A\n### 1.1 One\n### 1.2 Two\n## Phase 2: B\n### 2.1 Three\n## Phase 3: C\n- requires: none\n### 3.1 Four\n### 3.2 Five\n- requires: phase 2\n`;
  const run = await scenario({
    plan,
    does: {
      1.1: awaits("free") + writes("1.1.txt"),
      2.1: "cat 1.1.txt 1.2.txt > 2.1.txt",
      3.1: raises("free") + writes("x"),
      3.2: "cp 2.1.txt y",
    },
  });
  expect(run.view.tasks.map((task) => [task.state, task.attempts])).toEqual(Array(5).fill(["accepted", 1]));
});

test("tasks that declare the same file do not run together", async () => {
  const appends = { files: ["log.txt"], does: 'sleep 0.05; echo "$STEPWELL_TASK" >> log.txt' };
  const run = await scenario({ tasks: { 1: appends, 2: appends, 3: appends } });
  expect(run.file("log.txt")).toBe("1\n2\n3");
  expect(run.calls("implementer")).toHaveLength(3);
});

test("a checklist runs in order, and leaves ticked items alone", async () => {
  const run = await scenario({
    plan: "# Demo\n- [x] Old\n- [ ] One\n- [ ] Two\n- [ ] Three\n",
    implementer: 'echo "$STEPWELL_TASK" >> log.txt',
  });
  expect(run.file("log.txt")).toBe("2\n3\n4");
  expect(run.calls("implementer")).toHaveLength(3);
});

test("with --independent a checklist's items run side by side", async () => {
  const run = await scenario({
    plan: "# Demo\n- [ ] One\n- [ ] Two\n",
    options: { independent: true },
    does: { 1: awaits("two") + writes("a"), 2: raises("two") + writes("b") },
  });
  expect(run.mode).toBe("completed");
});

test("a task that writes failing tests shares a unit, and a commit, with the one that makes them pass", async () => {
  const run = await scenario({
    tasks: {
      1: { files: ["a.test.sh"], does: writes("a.test.sh") + writes("a.sh") },
      2: { with: "1", files: ["a.sh"] },
    },
  });
  expect(run.calls("implementer").map(({ anchor }) => anchor.tasks.map((task) => task.id))).toEqual([
    ["1", "2"],
  ]);
  expect(run.task("2").commit).toBe(run.task("1").commit);
  expect(run.landed()).toEqual(["1", "2"]);
});

test("up to eight small steps of an imported plan travel as one unit, and the review accounts for each", async () => {
  const numbers = Array.from({ length: 10 }, (_, index) => index + 1);
  const run = await scenario({
    plan: `# Demo\n${numbers.map((number) => `- [ ] Add \`notes/${number}.md\`\n`).join("")}`,
    does: {
      1: numbers
        .slice(0, 8)
        .map((number) => writes(`notes/${number}.md`))
        .join(""),
      9: writes("notes/9.md") + writes("notes/10.md"),
    },
  });
  expect(run.mode).toBe("completed");
  expect(run.calls("implementer").map(({ anchor }) => anchor.tasks.length)).toEqual([8, 2]);
  expect(run.calls("reviewer")[0].anchor.tasks).toHaveLength(10);
});

test("an anchor carries the goal, the predecessors, the decisions and uncommitted convention files", async () => {
  const run = await scenario({
    before: (repo) => repo.write({ "AGENTS.md": "Use tabs.\n" }),
    tasks: {
      1: `${writes("a.md")}echo '{"outcome":"done","summary":"Made a","decisions":["Named it a"]}'`,
      2: { requires: "1", spec: "Build on a." },
    },
  });
  const { anchor, prompt } = run.calls("implementer", "2")[0];
  expect(anchor).toMatchObject({
    goal: "Demo\n\nA small goal.",
    tasks: [{ id: "2", spec: "Build on a." }],
    predecessors: [{ id: "1", commit: run.task("1").commit, files: ["a.md"], summary: "Made a" }],
    decisions: [{ id: "D1", summary: "Named it a" }],
  });
  expect(run.repo.read(anchor.artifacts[0])).toBe("Use tabs.\n");
  expect(prompt).toContain("Build on a.");
});

test("nothing runs before approval, which shows every command", async () => {
  const run = await scenario({
    check: raises("ran"),
    options: { yes: false, setup: `true && ${raises("ran")}` },
    tasks: { 1: { verify: "test -e 1.txt" } },
  });
  expect([run.gates, run.calls(), run.flagged("ran")]).toEqual([["before-implementation"], [], false]);
  for (const text of ["set-up: true &&", "check: touch", "test -e 1.txt", "agent", "Forecast", "Budget"])
    expect(run.gate.detail).toContain(text);
  const { id } = run.gate;
  expect((await run.answer("approve")).mode).toBe("completed");
  await expect(run.project.steer(run.id, { type: "answer", gate: id, option: "approve" })).rejects.toThrow(
    "already settled",
  );
});

test("pausing stops the agents and keeps their edits; cancelling ends the run", async () => {
  const run = await stage({
    tasks: {
      1: [`${writes("half")}${raises("working")}sleep 600`, `test -e half && ${raises("again")}sleep 600`],
    },
  });
  const driving = (await run.create()).drive();
  await until(() => run.flagged("working"));
  await run.project.steer(run.id, { type: "pause" });
  expect((await driving).mode).toBe("paused_by_user");
  expect((await run.drive()).calls()).toHaveLength(1);

  const resumed = run.steer({ type: "resume" });
  await until(() => run.flagged("again"));
  await run.project.steer(run.id, { type: "cancel" });
  expect((await resumed).mode).toBe("cancelled");
  expect(run.repo.git("log", "--all", "--format=", "--name-only")).toContain("half");
  await expect(run.steer({ type: "resume" })).rejects.toThrow("cancelled");
});

test("runs in one repository are independent, and share one limit on jobs", async () => {
  const run = await stage({
    options: { jobs: 1 },
    implementer:
      'mkdir "$FLAGS/busy" || exit 1; sleep 0.05; echo x > "$STEPWELL_TASK.txt"; rmdir "$FLAGS/busy"',
    tasks: { 1: {}, 2: {} },
  });
  run.repo.write({ "../other.md": "# Other\n- [ ] One\n- [ ] Two\n" });
  await run.create();
  const other = await run.project.create(`${run.repo.scratch}/other.md`, run.options);
  const [, second] = await Promise.all([run.drive(), run.project.drive(other)]);
  expect([run.mode, second.mode, second.branch]).toEqual(["completed", "completed", "stepwell/other"]);
  expect(run.calls("implementer")).toHaveLength(4);
});
