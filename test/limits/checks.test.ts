import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { judge } from "../../src/core/judge.ts";
import { Head, OUTPUT_LIMITS, observe } from "../../src/engine/performers/check-output.ts";
import { REPORT_LIMITS, ReportTooLarge } from "../../src/formats/limits.ts";
import { parseTestReport } from "../../src/formats/test-reports.ts";
import { Budget } from "../../src/host/log-budget.ts";
import { folderWith } from "../support/folder.ts";
import { scenario } from "../support/scenario.ts";

function seen(exit, out, err = []) {
  const [stdout, stderr] = [new Head(), new Head()];
  out.forEach(stdout.take);
  err.forEach(stderr.take);
  return observe({ exit, stdout, stderr, tail: "error: old" }, undefined, (text) => text);
}
const TOO_MUCH = "\n".repeat(OUTPUT_LIMITS.lines + 1);

test("no new failure is excused for standing early in a long stderr, or past what is read", async () => {
  const old = await seen(1, [], ["error: old\n"]);
  const cut = () => seen(1, ["error: old\n", TOO_MUCH]);
  expect([
    judge("tolerated", await seen(1, [], ["fine\n", "error: old\n"]), old).status,
    judge("tolerated", await seen(1, [], ["error: new\n", "fine\n".repeat(20_000), "error: old\n"]), old)
      .status,
    judge("tolerated", await cut(), await cut()).status,
    judge(undefined, await seen(0, ["1..2\nnot ok 1\n", TOO_MUCH]), undefined).status,
  ]).toEqual(["already-failing", "failed", "failed", "failed"]);
});

test.each([
  ["tests in TAP", () => `1..1\n${"ok\n".repeat(REPORT_LIMITS.tests + 1)}`],
  ["tests in JUnit", () => `<testsuite>${"<testcase/>".repeat(REPORT_LIMITS.tests + 1)}</testsuite>`],
  ["levels", () => `${"<testsuite>".repeat(REPORT_LIMITS.nesting + 1)}</testsuite>`],
  ["repeats of a long name in TAP", () => `1..1\n# ${"a".repeat(2 ** 20)}\n${"ok 1 b\n".repeat(10_000)}`],
  [
    "repeats of a long name in JUnit",
    () => `<testsuite name="${"a".repeat(2 ** 20)}">${'<testcase name="b"/>'.repeat(10_000)}</testsuite>`,
  ],
])("a report with too many %s is refused", (_, text) => {
  expect(() => parseTestReport(text())).toThrow(ReportTooLarge);
});

test("a check whose report is too large to read does not pass, and says why", async () => {
  const command = `node -e 'fs.writeFileSync("junit.xml", ""); fs.truncateSync("junit.xml", 2 ** 30)'`;
  const run = await scenario({ config: { checks: [{ command, report: "*.xml" }] }, tasks: { 1: {} } });
  expect(run.gate).toMatchObject({ kind: "check-cannot-run", detail: expect.stringContaining("64 MiB") });
});

test("a run's logs stay within their budget: the oldest go, and never one that is needed", async () => {
  const folder = folderWith();
  const budget = new Budget(/\.log$/, 100_000);
  const log = (number) => path.join(folder, `${number}.log`);
  for (let number = 0; number < 100; number++) {
    fs.writeFileSync(log(number), "a".repeat(3000));
    fs.utimesSync(log(number), number, number);
    await budget.spend(folder, 3000, (file) => file === log(0));
    const sizes = fs.readdirSync(folder).map((name) => fs.statSync(path.join(folder, name)).size);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(100_000);
  }
  const texts = [0, 1, 80].map((number) => fs.readFileSync(log(number), "utf8").slice(0, 21));
  expect(texts).toEqual(["a".repeat(21), "[This log was removed", "a".repeat(21)]);
});
