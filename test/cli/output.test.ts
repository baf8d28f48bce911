import { expect, test } from "vitest";
import { jsonLines, newUser, planOf } from "./user.ts";

const text = expect.any(String);

test("run --json prints an entry a line, each once, and ends with the status", async () => {
  const user = await newUser();
  const run = await user.stepwell(...user.runPlan, "--yes", "--json");
  const lines = jsonLines(run.stdout);
  expect(run.status).toBe(0);
  expect(lines.pop()).toMatchObject({ type: "status", run: "diary", mode: "completed" });
  expect(lines[0]).toMatchObject({ run: "diary", at: expect.any(Number), type: text, text });
  expect(lines).toEqual(JSON.parse((await user.stepwell("log", "--json")).stdout).entries);
  expect((await user.status()).tasks[0]).toMatchObject({
    id: "1.1",
    title: "First",
    state: "accepted",
    level: "L1",
    attempts: 1,
    commit: expect.stringMatching(/^[0-9a-f]{40}$/),
  });
});

test("status --json describes an open gate", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan);
  expect(await user.status()).toMatchObject({
    run: "diary",
    branch: "stepwell/diary",
    mode: "awaiting_user",
    gates: [
      {
        id: text,
        kind: "before-implementation",
        question: text,
        options: expect.arrayContaining([expect.objectContaining({ id: "approve", label: text })]),
        recommended: "approve",
      },
    ],
  });
});

test("inspect --json lists the items, the tasks and the problems", async () => {
  const user = await newUser({ "plan.md": planOf("First", "Second\n- requires: 1.1 (checkpoint)") });
  expect(JSON.parse((await user.stepwell("inspect", "plan.md", "--json")).stdout)).toMatchObject({
    format: "stepwell",
    items: [{ id: "1.1", title: "First", done: false }, { id: "1.2" }],
    tasks: [
      { id: "1.1", title: "First", phase: 1, done: false, requires: [] },
      { id: "1.2", requires: [{ id: "1.1", gate: "checkpoint" }] },
    ],
    problems: expect.any(Array),
  });
});

test.for(["--json status", "status --json", "stauts --json"])(
  "`%s` reports its error as JSON",
  async (line) => {
    const ending = await (await newUser()).stepwell(...line.split(" "));
    expect(ending.status).toBe(2);
    expect(JSON.parse(ending.stdout)).toEqual({ type: "error", message: text, exitStatus: 2 });
  },
);

test("titles and an agent's output stay text for a terminal and for a CI runner", async () => {
  const hostile =
    "\u001b[2J\u001b]8;;https://example.invalid\u001b\\\u001b]0;retitled\u0007\u009b31m\u202e\u200f";
  const said = `${hostile}50%\r::error::one\n  ::add-mask::two\nx ##[error]three ##vso[task.complete]\n`;
  const user = await newUser({
    "plan.md": planOf(`Plain ${hostile}<b>title</b> ##[group]`).replace(
      "Diary",
      `::warning::Diary${hostile}`,
    ),
    "said.txt": said,
    "result.json": JSON.stringify({ outcome: "done", summary: said }),
  });
  const agent = 'cat said.txt; cp said.txt copy.txt; cp result.json "$STEPWELL_RESULT"';
  const started = await user.stepwell(
    "run",
    "plan.md",
    "--agent-command",
    agent,
    "--check",
    "cat said.txt",
    "--no-review",
    "--yes",
  );
  const commands = [
    "inspect plan.md",
    "status",
    "status 1.1",
    "status --json",
    "status Plain",
    "list",
    "log 1.1 --full",
    "log 1.1 --follow",
    "watch",
    "diff",
    "report",
  ];
  const shown = await Promise.all(commands.map((line) => user.stepwell(...line.split(" "))));
  const json = await user.stepwell("log", "--full", "--json");
  const output = [started, json, ...shown].map(({ stdout, stderr }) => stdout + stderr).join("");
  expect(output).toContain("<b>title</b>");
  expect(output).toContain("50%\n  \\::error::one\n");
  expect(output).toContain("+^[[2J^[]8;;");
  expect(output).toContain("<U+202E><U+200F>50%^M::error::one");
  for (const character of "\u001b\u0007\u009b\u202e\u200f\r") expect(output).not.toContain(character);
  expect(output).not.toMatch(/^\s*::|##(?:vso)?\[/m);
  expect(JSON.parse(json.stdout).logs[0].text).toContain("x ##[error]three");
});

test("a Chinese locale changes the help and the labels, and never the JSON", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan);
  const chinese = { LANG: "zh_CN.UTF-8" };
  expect((await user.stepwellWith(chinese, "run", "--help")).stdout).toContain("同时进行的任务数");
  expect((await user.stepwellWith(chinese, "status")).stdout).toContain("等你处理");
  expect((await user.stepwellWith({ ...chinese, LC_ALL: "C" }, "status")).stdout).toContain(
    "waiting for you",
  );
  for (const args of [
    ["status", "--json"],
    ["stauts", "--json"],
  ])
    expect(await user.stepwellWith(chinese, ...args)).toEqual(await user.stepwell(...args));
});

test("a run goes on to its end after the reader of its output has gone", async () => {
  const user = await newUser();
  user.tellAgent("hold-1.1");
  const run = user.start(...user.runPlan, "--yes");
  await user.agentStarted("1.1");
  run.child.stdout.destroy();
  user.releaseAgent("hold-1.1");
  expect(await run.ended).toMatchObject({ status: 0, stderr: "" });
  expect((await user.status()).mode).toBe("completed");
});

test("--tag picks which of a Task Master file's tags is read and run", async () => {
  const tag = (title: string) => ({ tasks: [{ id: 1, title, status: "pending", dependencies: [] }] });
  const plan = ".taskmaster/tasks/tasks.json";
  const user = await newUser({ [plan]: JSON.stringify({ master: tag("Usual"), other: tag("Chosen") }) });
  expect((await user.stepwell("inspect", plan, "--tag", "other")).stdout).toContain("Chosen");
  await user.stepwell("run", plan, "--tag", "other", ...user.agent);
  expect((await user.status()).tasks).toMatchObject([{ title: "Chosen" }]);
});

test("--optimize calls the planner before approval", async () => {
  const user = await newUser({ "TODO.md": "- [ ] Write an entry\n- [ ] List the entries\n" });
  expect((await user.stepwell("run", "TODO.md", "--optimize", ...user.planner)).status).toBe(3);
  expect(user.plannerCalls()[0]?.role).toBe("planner");
});
