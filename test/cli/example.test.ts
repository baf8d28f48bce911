import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newUser } from "./user.ts";

test("the packaged example runs to a finished branch, which can be tried, merged and cleaned up", async () => {
  const user = await newUser({});
  const example = path.join(user.installed, "resources", "example");
  fs.cpSync(path.join(example, "project"), user.root, { recursive: true });
  user.commit({});
  const before = user.snapshot();

  const agent = `EXAMPLE_DELAY_MS=0 node "${path.join(example, "agent.js")}"`;
  const run = await user.stepwell("run", "plan.md", "--yes", "--agent-command", agent);
  expect(run, run.stdout).toMatchObject({ status: 0, stderr: "" });
  expect(run.stdout).toContain("stepwell/checkout");
  expect(fs.existsSync(/Report +(.+)/.exec(run.stdout)?.[1] ?? "")).toBe(true);
  expect(user.snapshot()).toEqual(before);

  const { tasks } = await user.status();
  expect(tasks.map((task) => task.state)).toEqual(Array(6).fill("accepted"));
  expect(tasks.map((task) => task.attempts)).toEqual([1, 2, 1, 1, 1, 1]);
  expect((await user.stepwell("log", "1.2", "--full")).stdout).toContain("a price never goes below zero");
  expect((await user.stepwell("report")).stdout).toContain("A discount code lowers the price");

  const folder = (await user.stepwell("open")).stdout.trim();
  const tests = execFileSync("node", ["--test", "--test-reporter=tap"], { cwd: folder, env: user.env });
  expect(String(tests)).toContain("# pass 7");

  expect((await user.stepwell("deliver", "--merge")).status).toBe(0);
  expect(user.exists("src/receipt.js")).toBe(true);
  expect(JSON.parse((await user.stepwell("clean", "--json")).stdout).removed).not.toEqual([]);
});
