import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTestReport } from "../../src/formats/test-reports.ts";
import { folderWith } from "../support/folder.ts";

const parse = (text: string): Record<string, string> | undefined => {
  const report = parseTestReport(text);
  return report && Object.fromEntries(report);
};

const SUITE = `const { describe, it } = require("node:test");
describe("sum <1> #2", () => {
  it("adds", () => console.log("ok 7 - noise"));
  it("adds", () => {});
  it("fails", () => { throw new Error("x\\nok 9 - not a test\\n...\\n1..2"); });
  it.skip("skipped");
  it.todo("to do", () => { throw 1; });
  describe("inner", () => it("deep", () => {}));
});`;

test.each(["tap", "junit"])("node's %s report is read, below npm's banner", (reporter) => {
  const cwd = folderWith({ "a.test.cjs": SUITE });
  const { stdout } = spawnSync(process.execPath, ["--test", `--test-reporter=${reporter}`], {
    cwd,
    env: {},
    encoding: "utf8",
  });
  const tests = [...(parseTestReport(`\n> a@1 test\n> node --test\n\n${stdout}npm error code 1\n`) ?? [])];
  expect(tests.map(([name, outcome]) => `${name.replace(" > test > ", " > ")}: ${outcome}`)).toEqual([
    "sum <1> #2 > adds: passed",
    "sum <1> #2 > adds (2): passed",
    "sum <1> #2 > fails: failed",
    "sum <1> #2 > skipped: skipped",
    "sum <1> #2 > to do: skipped",
    "sum <1> #2 > inner > deep: passed",
  ]);
});

test("tape's assertions are named after their test", () => {
  const text =
    "TAP version 13\n# sum\nok 1 equal\nnot ok 2 equal\n  ---\n    at: a.js\n  ...\n# SKIP gone\n# mul\nok 3 equal\n\n1..3\n# tests 3\n";
  expect(parse(text.replaceAll("\n", "\r\n"))).toEqual({
    "sum > equal": "passed",
    "sum > equal (2)": "failed",
    gone: "skipped",
    "mul > equal": "passed",
  });
});

test("a parent that fails by itself is a failure", () => {
  expect(parse("# Subtest: a\n    ok 1 - b\n    1..1\nnot ok 1 - a\n1..1")).toEqual({
    "a > b": "passed",
    a: "failed",
  });
});

test("JUnit names hold the suite and the class once", () => {
  const text = `<?xml version="1.0"?><testsuite name="a.B">
    <testcase classname="a.B" name="007"/>
    <testcase classname="a.C" name="x &amp; &#233;"><error><![CDATA[</testcase>]]></error></testcase>
    <testcase classname="a.B" name="later"><skipped/></testcase></testsuite>`;
  expect(parse(text)).toEqual({
    "a.B > 007": "passed",
    "a.B > a.C > x & é": "failed",
    "a.B > later": "skipped",
  });
});

test.each([
  "",
  "All good",
  "ok  \texample.com/a\t0.1s",
  "ok then",
  '<testsuites><testsuite><testcase name="a"/></testsuite>',
  "<html></html>",
])("%j holds no report", (text) => {
  expect(parse(text)).toBeUndefined();
});

test("a report of no tests is still a report", () => {
  expect(parse("1..0")).toEqual({});
  expect(parse("<testsuites/>")).toEqual({});
});

test("no text makes the reader throw", () => {
  const piece = fc.constantFrom(
    "<testsuite>",
    "</testsuite>",
    '<testcase name="&#xfffff;">',
    "<!--",
    "<![CDATA[",
    "<__proto__>",
    "\n",
    "  ",
    "ok 1",
    "not ok",
    "---",
    "1..2",
    "# SKIP",
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 30, size: "max" }),
      (pieces) => void parseTestReport(pieces.join("")),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
