import { expect, test } from "vitest";
import { newUser, planOf } from "./user.ts";

test("in a pipe a gate ends the run with 3, and the command that it prints answers it", async () => {
  const user = await newUser();
  const run = await user.stepwell(...user.runPlan);
  expect(run.status).toBe(3);
  const command = /^ +stepwell (answer \S+ approve.*)$/m.exec(run.stdout)?.[1]?.split(" ") ?? [];

  const answered = await user.stepwell(...command);
  expect(answered).toMatchObject({ status: 0, stdout: expect.stringContaining("stepwell resume") });
  expect((await user.status()).progress.done).toBe(0);
  expect((await user.stepwell(...command)).status).toBe(2);
  expect((await user.stepwell("resume")).status).toBe(0);
  expect(await user.stepwell("resume")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("completed"),
  });
});

test("resume approves the plan only with --yes", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan);
  expect((await user.stepwell("resume")).status).toBe(3);
  expect((await user.stepwell("resume", "--yes")).status).toBe(0);
});

test("a live run acts on an answer from another process", async () => {
  const user = await newUser();
  user.tellAgent("block-1.1");
  user.tellAgent("hold-1.2");
  const run = user.start(...user.runPlan, "--yes", "--jobs", "2");
  const gate = await user.openGate();
  const option = gate.options.find((each) => each.text?.required)?.id ?? "";

  const answered = await user.stepwell("answer", gate.id, option, "--text", "-Cobalt blue");
  expect(answered).toMatchObject({ status: 0, stdout: expect.stringContaining("live run") });
  expect(await user.agentStarted("1.1")).toContain("-Cobalt blue");
  user.releaseAgent("hold-1.2");
  expect((await run.ended).status).toBe(0);
});

test("pause from another process ends a live run with 3, and resume finishes it", async () => {
  const user = await newUser();
  user.tellAgent("hold-1.1");
  const run = user.start(...user.runPlan, "--yes");
  await user.agentStarted("1.1");
  expect((await user.stepwell("pause")).status).toBe(0);
  expect((await run.ended).status).toBe(3);
  expect((await user.status()).mode).toBe("paused_by_user");
  user.releaseAgent("hold-1.1");
  expect((await user.stepwell("resume")).status).toBe(0);
});

test("cancel from another process ends a live run with 1", async () => {
  const user = await newUser();
  user.tellAgent("hold-1.1");
  const run = user.start(...user.runPlan, "--yes");
  await user.agentStarted("1.1");
  expect((await user.stepwell("cancel")).status).toBe(0);
  expect((await run.ended).status).toBe(1);
  expect((await user.status()).mode).toBe("cancelled");
});

test("resume follows a run that another process drives, and does none of its work twice", async () => {
  const user = await newUser({ "plan.md": planOf("First", "Second\n- requires: 1.1") });
  user.tellAgent("hold-1.1");
  const run = user.start(...user.runPlan, "--yes");
  await user.agentStarted("1.1");
  const follower = user.start("resume");
  await follower.sees("Following");
  user.releaseAgent("hold-1.1");
  expect((await run.ended).status).toBe(0);
  expect(await follower.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("1.2") });
  expect(user.git("show", "stepwell/diary:task-1.1.txt")).toBe("An edit");
});

test.for(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s exits 130, and resume keeps the edits",
  async (signal) => {
    const user = await newUser({ "plan.md": planOf("First") });
    user.tellAgent("hold-1.1");
    const run = user.start(...user.runPlan, "--yes");
    await user.agentStarted("1.1");
    run.child.kill(signal);
    expect(await run.ended).toMatchObject({
      status: 130,
      stdout: expect.stringContaining("stepwell resume"),
    });
    expect(await user.status()).toMatchObject({ live: false, work: true });

    user.releaseAgent("hold-1.1");
    expect((await user.stepwell("resume")).status).toBe(0);
    expect(user.git("show", "stepwell/diary:task-1.1.txt")).toBe("An edit\nAn edit");
  },
);

test("a failed task can be retried with a hint, or skipped", async () => {
  const user = await newUser();
  user.tellAgent("fail-1.1");
  user.tellAgent("fail-1.2");
  expect((await user.stepwell(...user.runPlan, "--yes")).status).toBe(3);
  user.releaseAgent("fail-1.1");
  expect((await user.stepwell("retry", "9.9")).status).toBe(2);
  expect((await user.stepwell("retry", "1.1", "--text", "Use a pencil")).status).toBe(0);
  expect((await user.stepwell("skip", "1.2")).status).toBe(0);
  expect((await user.stepwell("resume")).status).toBe(0);
  expect(await user.agentStarted("1.1")).toContain("Use a pencil");
  expect((await user.status()).tasks.map((task) => task.state)).toEqual(["accepted", "skipped"]);
});

test("a finished run can have a task undone and another added", async () => {
  const user = await newUser();
  const notes = (): string[] =>
    user.git("ls-tree", "--name-only", "stepwell/diary").match(/^task-.*/gm) ?? [];
  await user.stepwell(...user.runPlan, "--yes");
  expect((await user.stepwell("undo", "1.2")).status).toBe(0);
  expect(notes()).toEqual(["task-1.1.txt"]);
  expect((await user.stepwell("amend", "Write", "one", "more")).status).toBe(0);
  expect(notes()).toHaveLength(2);
});

test("a delivery that would overwrite the user's file exits 1, and can be tried again", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan, "--yes");
  user.write({ "task-1.1.txt": "Mine" });
  expect(await user.stepwell("deliver", "--squash")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("task-1.1.txt"),
  });
  expect(user.read("task-1.1.txt")).toBe("Mine");
  expect((await user.stepwell("deliver")).status).toBe(0);
  user.git("clean", "--force", "task-1.1.txt");
  expect((await user.stepwell("deliver", "--squash")).status).toBe(0);
  expect(user.git("rev-list", "--count", "main")).toBe("2");
});

test("--run picks a run other than the latest", async () => {
  const user = await newUser();
  user.commit({ "other.md": planOf("Other").replace("Diary", "Other") });
  await user.stepwell(...user.runPlan);
  await user.stepwell("run", "other.md", ...user.agent);
  expect((await user.stepwell("cancel", "--run", "diary")).status).toBe(0);
  const { runs } = JSON.parse((await user.stepwell("list", "--json")).stdout);
  expect(runs).toMatchObject([{ mode: "awaiting_user" }, { run: "diary", mode: "cancelled" }]);
});
