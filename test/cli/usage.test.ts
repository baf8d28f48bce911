import fs from "node:fs";
import { expect, test } from "vitest";
import { version } from "../../package.json";
import { expectOneMessage, newUser, planOf } from "./user.ts";

const FILES = {
  "plan.md": planOf("First"),
  "circle.md": planOf("First\n- requires: 1.2", "Second\n- requires: 1.1"),
};

test.for<[string, (agent: string[]) => string[], RegExp]>([
  ["a missing plan", (agent) => ["run", "nowhere.md", ...agent], /nowhere\.md/],
  ["a circular dependency", (agent) => ["run", "circle.md", ...agent], /1\.1.*1\.2|1\.2.*1\.1/],
  ["an unknown agent", () => ["run", "plan.md", "--agent", "nobody"], /nobody/],
  [
    "a check that cannot start",
    (agent) => ["run", "plan.md", ...agent, "--check", "no-such-tool"],
    /no-such-tool/,
  ],
  ["a base that does not exist", (agent) => ["run", "plan.md", ...agent, "--base", "nowhere"], /nowhere/],
])("%s gives one message and leaves nothing half made", async ([, args, message]) => {
  const user = await newUser(FILES);
  expectOneMessage(await user.stepwell(...args(user.agent), "--yes"), message);
  expect(user.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect(user.exists(".stepwell")).toBe(false);
  expect(JSON.parse((await user.stepwell("list", "--json")).stdout)).toMatchObject({
    runs: [],
    unreadable: [],
  });
});

test("a folder that is no repository cannot run a plan, but can inspect one", async () => {
  const user = await newUser(FILES);
  user.removeGit();
  expectOneMessage(await user.stepwell(...user.runPlan), /git repository/);
  expect((await user.stepwell("inspect", "plan.md")).status).toBe(0);
  expect(fs.readdirSync(user.root).sort()).toEqual(["circle.md", "plan.md"]);
});

test.for<[string, RegExp]>([
  ["stauts", /Did you mean status/],
  ["help stauts", /Did you mean status/],
  ["continue", /Did you mean resume/],
  ["run plan.md --jbos 2", /Did you mean --jobs/],
  ["run", /plan[\s\S]*stepwell run --help/],
  ["run plan.md --jobs 0", /whole number/],
  ["run plan.md --agent one --agent-command other", /cannot be used with/],
  ["deliver --merge --pr", /cannot be used with/],
  ["list extra", /too many arguments/],
  ["status", /no run/i],
  ["status --run", /argument missing/],
  ["status --run nothing", /nothing|no run/i],
  ["-C nowhere status", /nowhere/],
])("`stepwell %s` is refused with a reason", async ([line, message]) => {
  expectOneMessage(await (await newUser()).stepwell(...line.split(" ")), message);
});

test("inspect names a plan's errors by line, and exits 2", async () => {
  const ending = await (await newUser(FILES)).stepwell("inspect", "circle.md");
  expect(ending.status).toBe(2);
  expect(ending.stdout).toMatch(/^circle\.md:\d+: error: /m);
});

test("help has examples, and the version is the package's", async () => {
  const user = await newUser();
  for (const args of [[], ["--help"], ["run", "--help"], ["status", "--help"], ["help", "answer"]]) {
    expect(await user.stepwell(...args)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Examples:"),
    });
  }
  expect((await user.stepwell("--version")).stdout).toBe(`${version}\n`);
});

test("init writes the config once, in the folder that -C names", async () => {
  const user = await newUser();
  expect((await user.stepwell("-C", user.home, "init")).status).toBe(2);
  expect((await user.stepwell("init", "-C", user.root)).status).toBe(0);
  expect(user.exists(".stepwell/config.json")).toBe(true);
  expectOneMessage(await user.stepwell("init"), /config\.json/);
});
