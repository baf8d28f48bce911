import { expect, test } from "vitest";
import { expectOneMessage, jsonLines, newUser } from "./user.ts";

test("a run that another process drives is followed to its end, each entry once", async () => {
  const user = await newUser();
  user.tellAgent("hold-1.1");
  user.tellAgent("hold-1.2");
  const run = user.start(...user.runPlan, "--yes");
  const followers = [
    ["watch"],
    ["log", "--follow", "--json"],
    ["log", "1.1", "--follow"],
    ["log", "-f"],
    ["watch"],
  ];
  await user.agentStarted("1.1");
  const [watch, json, task, unread, interrupted] = followers.map((args) => user.start(...args));
  await Promise.all([
    watch.sees("1.1"),
    json.sees("1.1"),
    task.sees("│ Writing task 1.1"),
    unread.sees("1.1"),
    interrupted.sees("1.1"),
  ]);

  interrupted.child.kill("SIGINT");
  expect((await interrupted.ended).status).toBe(130);
  unread.child.stdout.destroy();
  user.releaseAgent("hold-1.1");
  // As under `| head`: it ends although the run has not.
  expect(await unread.ended).toMatchObject({ status: 0, stderr: "" });

  user.releaseAgent("hold-1.2");
  expect((await run.ended).status).toBe(0);
  expect(await watch.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("Diary: completed") });
  const { entries } = JSON.parse((await user.stepwell("log", "--json")).stdout);
  expect(jsonLines((await json.ended).stdout)).toEqual(entries);
  const { stdout } = await task.ended;
  expect(stdout.match(/Writing task 1\.\d/g)).toEqual(["Writing task 1.1"]);
  expect(stdout).toContain("1.1 accepted");
});

test("watching drives nothing, and a mistyped answer is put right without being taken", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan);
  expectOneMessage(await user.stepwell("answer", "g1", "aprove"), /Did you mean approve/);
  expectOneMessage(await user.stepwell("answer", "1", "approve"), /Did you mean g1\?/);
  expect((await user.stepwell("answer", "g1", "approve")).status).toBe(0);
  expect(await user.stepwell("watch")).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("stepwell resume"),
  });
  expect((await user.status()).tasks.map(({ attempts }) => attempts)).toEqual([0, 0]);
});
