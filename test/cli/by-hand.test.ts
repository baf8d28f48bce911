import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { eventually, newUser, planOf } from "./user.ts";

test("a note reaches the agent that is at work", async () => {
  const user = await newUser({ "plan.md": planOf("First") });
  user.tellAgent("hold-1.1");
  const run = user.start(...user.runPlan, "--yes");
  await user.agentStarted("1.1");
  expect((await user.stepwell("note", "1.1", "use", "cobalt", "blue")).status).toBe(0);
  await eventually(async () => expect(await user.agentStarted("1.1")).toContain("use cobalt blue"));
  user.releaseAgent("hold-1.1");
  expect((await run.ended).status).toBe(0);
});

test("a task that was taken over lands what was written in its folder", async () => {
  const user = await newUser({ "plan.md": planOf("First") });
  user.tellAgent("fail-1.1");
  await user.stepwell(...user.runPlan, "--yes");
  const taken = await user.stepwell("take-over", "1.1");
  const { id, folder = "" } = await user.openGate();
  expect(taken).toMatchObject({ status: 3, stdout: expect.stringContaining(folder) });
  expect((await user.stepwell("brief", "1.1")).stdout).toContain("First");
  fs.writeFileSync(path.join(folder, "by-hand.txt"), "Mine\n");
  await user.stepwell("answer", id, "hand-back");
  expect((await user.stepwell("resume")).status).toBe(0);
  expect(user.git("show", "stepwell/diary:by-hand.txt")).toBe("Mine");
});

test("replan gives its words to the planner", async () => {
  const user = await newUser();
  await user.stepwell("run", "plan.md", ...user.planner);
  expect((await user.stepwell("replan", "list", "them", "too")).status).toBe(3);
  expect(user.plannerCalls()[0]).toEqual({
    role: "planner",
    prompt: expect.stringContaining("list them too"),
  });
});
