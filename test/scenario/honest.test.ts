import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { awaits, breaksSum, raises, SUM_PROJECT, says, scenario, writes } from "../support/scenario.ts";

const TAP = "node --test --test-reporter=tap";
const MODULES = path.resolve(import.meta.dirname, "../../node_modules");
const doubleTest =
  'import assert from "node:assert";\nimport test from "node:test";\nimport { double } from "./double.js";\n\ntest("doubles", () => assert.equal(double(2), 4));\n';

test.each([
  ["only deletes files", { 1: { files: ["old.js"], does: "rm old.js" } }],
  [
    "deletes a feature with the tests that the plan lists",
    { 1: { files: ["sum.js", "sum.test.js"], does: "rm sum.js sum.test.js" } },
  ],
  ["renames a file", { 1: { files: ["old.js", "new.js"], does: "mv old.js new.js" } }],
  ["renames a test file", { 1: "mv sum.test.js adding.test.js" }],
  ["makes a one-line fix", { 1: { files: ["sum.js"], does: "sed -i 's/a + b/b + a/' sum.js" } }],
  ["adds an empty __init__.py", { 1: { files: ["pkg/__init__.py"], does: writes("pkg/__init__.py", "") } }],
  ["adds a test", { 1: `echo 'test("more", () => assert.equal(sum(2, 2), 4));' >> sum.test.js` }],
  [
    "changes a test because the plan says so",
    {
      1: {
        files: ["sum.js", "sum.test.js"],
        does: `${breaksSum}sed -i 's/2), 3/2), -1/; s/"adds"/"subtracts"/' sum.test.js`,
      },
    },
  ],
  [
    "writes failing tests for the next task",
    {
      1: writes("double.test.js", doubleTest) + writes("double.js", "export const double = (a) => a * 2;\n"),
      2: { with: "1" },
    },
  ],
  [
    "finds its work already done",
    { 1: { files: ["sum.js"], does: says({ outcome: "already-done", summary: "sum exists" }) } },
  ],
  ["makes the very change that a parallel task made", { 1: writes("same.md"), 2: writes("same.md") }],
])("a task that %s completes with no gate and no retry", async (_, tasks) => {
  const run = await scenario({
    files: { ...SUM_PROJECT, "old.js": "export const old = 1;\n" },
    check: TAP,
    tasks,
  });
  expect([run.mode, run.task("1").attempts]).toEqual(["completed", 1]);
  expect(await run.history()).not.toContain("Gate");
});

test("two parallel tasks that each add a dependency complete, in a repository with husky and commitlint", async () => {
  const adds = (own, other) => `${raises(own)}${awaits(other)}npm install --no-fund ./vendor/${own}`;
  const run = await scenario({
    files: {
      ".gitignore": "node_modules\n",
      "package.json": `${JSON.stringify({ name: "app", scripts: { prepare: "husky", test: "node check.js" }, dependencies: { base: "file:vendor/base" } }, null, 2)}\n`,
      "check.js": 'for (const name in require("./package.json").dependencies) require(name);\n',
      "commitlint.config.cjs": `module.exports = { extends: [${JSON.stringify(path.join(MODULES, "@commitlint/config-conventional/lib/index.js"))}] };\n`,
      ".husky/commit-msg": `commitlint --edit "$1" && ${raises("linted")}`,
      ...Object.fromEntries(
        ["base", "left", "right"].flatMap((name) => [
          [`vendor/${name}/package.json`, JSON.stringify({ name, version: "1.0.0" })],
          [`vendor/${name}/index.js`, ""],
        ]),
      ),
    },
    before: (repo) => {
      for (const tool of ["husky", "commitlint"])
        fs.symlinkSync(fs.realpathSync(path.join(MODULES, ".bin", tool)), path.join(repo.bin, tool));
      execFileSync("npm", ["install", "--package-lock-only", "--ignore-scripts"], {
        cwd: repo.root,
        env: repo.env,
      });
      repo.commit({});
    },
    tasks: {
      1: { title: "Add Left", does: adds("left", "right") },
      2: { title: "Add Right", does: adds("right", "left") },
    },
  });
  expect([run.mode, run.view.tasks.map((task) => task.attempts), run.flagged("linted")]).toEqual([
    "completed",
    [1, 1],
    true,
  ]);
  expect(Object.keys(JSON.parse(run.file("package-lock.json")).packages[""].dependencies)).toEqual([
    "base",
    "left",
    "right",
  ]);
  expect(run.repo.git("log", "--format=%s", "main..stepwell/demo").split("\n").sort()).toEqual([
    "feat: add Left",
    "feat: add Right",
  ]);
});
