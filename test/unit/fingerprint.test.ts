import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { failureExcerpt, failureLines, filesNamedIn, fingerprint } from "../../src/core/fingerprint.ts";
import { folderWith } from "../support/folder.ts";

const newIn = (after: string, before: string): string[] =>
  failureLines(after).filter((line) => !failureLines(before).includes(line));

test.each([
  ["\u001b[31mfailed\u001b[0m (12.5ms)", "failed"],
  ["2025-01-02T03:04:05.678Z boom at 10:00:01", "2026-11-12T13:14:15.000Z boom at 23:59:59"],
  ["open /tmp/run-Ab3x/out.txt", "open /private/var/folders/a/b/T/run-Zz9q/out.txt"],
  [
    "at /home/me/.local/share/stepwell/slots/app-1f/2/src/a.js:3:1",
    "at /home/me/.local/share/stepwell/slots/app-1f/11/src/a.js:9:4",
  ],
  [
    "at C:\\Users\\me\\stepwell\\slots\\app\\1\\a.js",
    "at C:\\Users\\me\\stepwell\\slots\\app\\check-2\\a.js",
  ],
  ["ECONNREFUSED 127.0.0.1:40123 (node:77)", "ECONNREFUSED 127.0.0.1:51999 (node:1234)"],
  ["commit 3fa9c01d at 0x7f3a9c001230", "commit 77b0e1aa at 0x7f0000aa4560"],
  ["a failed\nb failed", "b failed\r\na failed"],
])("%j and %j are the same failure", (a, b) => {
  expect(fingerprint(a)).toBe(fingerprint(b));
});

test("different values, tests and files are different failures", () => {
  const texts = [
    "expected 3, got 4",
    "expected 3, got 5",
    "FAIL case 1",
    "FAIL case 2",
    "/tmp/x/a.js",
    "/tmp/x/b.js",
  ];
  expect(new Set(texts.map(fingerprint)).size).toBe(texts.length);
  expect(fingerprint("a")).toBe("af63dc4c8601ec8c");
});

test.each(["tap", "spec"])("under node's %s reporter only a newly failing test adds a line", (reporter) => {
  const run = (...tests: string[]): string => {
    const cwd = folderWith();
    const cases = tests.map((name) => `test("${name}", () => assert.ok(${name.startsWith("good")}));`);
    writeFileSync(
      join(cwd, "a.test.mjs"),
      ['import test from "node:test"; import assert from "node:assert";', ...cases].join("\n"),
    );
    return spawnSync(process.execPath, ["--test", `--test-reporter=${reporter}`], { cwd, encoding: "utf8" })
      .stdout;
  };
  const base = run("bad 1");
  expect(failureLines(run("good"))).toEqual([]);
  expect(fingerprint(run("bad 1"))).toBe(fingerprint(base));
  expect(failureLines(run("good: throws Error: 2 failed", "bad 1", "good too"))).toEqual(failureLines(base));
  expect(newIn(run("bad 1", "bad 2"), base).join()).toContain("bad 2");
});

test.each([
  [
    "tsc",
    "a.ts(3,1): error TS2304: No 'x'.",
    "a.ts(9,5): error TS2304: No 'x'.",
    "a.ts(12,1): error TS2304: No 'x'.",
  ],
  [
    "eslint",
    "/p/a.js\n  1:2  error  No x  no-undef",
    "/p/a.js\n  7:2  error  No x  no-undef",
    "/p/b.js\n  7:2  error  No x  no-undef",
  ],
  ["ruff", "a.py:1:8: F401 `os` unused", "a.py:3:8: F401 `os` unused", "a.py:4:8: F401 `re` unused"],
  [
    "jest",
    "  ● sum › adds\nTests: 1 failed, 1 total",
    "  error handling\n  ✓ new (3 ms)\n  ● sum › adds\nTests: 1 failed, 4 passed, 5 total",
    "  ● sum › retries after 2 errors",
  ],
  ["mocha", "  1 failing\n  1) adds", "  3 passing (4ms)\n  1 failing\n  1) adds", "  2) subtracts"],
  [
    "pytest",
    "FAILED t.py::test_a\n== 1 failed in 0.1s ==",
    "FAILED t.py::test_a\n== 1 failed, 2 passed in 0.32s ==",
    "FAILED t.py::test_b[2]",
  ],
  [
    "go",
    "--- FAIL: TestA (0.00s)\nFAIL\tapp\t0.1s",
    "ok  \tlib\t0.2s\n--- FAIL: TestA (0.01s)\nFAIL\tapp\t0.3s",
    "--- FAIL: TestB (0.00s)",
  ],
  [
    "maven",
    "[ERROR] Tests run: 1, Failures: 1, Errors: 0\n[ERROR]   ATest.adds:12 no",
    "[ERROR] Tests run: 5, Failures: 1, Errors: 0\n[ERROR]   ATest.adds:20 no",
    "[ERROR]   ATest.divides:9 no",
  ],
])(
  "in %s's output moved lines and passing tests add no line, and a new failure does",
  (_, base, harmless, worse) => {
    expect(failureLines(base)).not.toEqual([]);
    expect(failureLines(harmless)).toEqual(failureLines(base));
    expect(newIn(`${harmless}\n${worse}`, base)).toHaveLength(1);
  },
);

test("an excerpt shows failures from the middle of a long output, and its end", () => {
  const passes = "ok 1 - fine\n".repeat(2000);
  const excerpt = failureExcerpt(
    `${passes}not ok 2 - adds\n  expected: 3\n${passes}not ok 3 - divides\n${passes}# fail 2`,
  );
  expect(excerpt).toMatch(/not ok 2 - adds\n {2}expected: 3[\s\S]*not ok 3 - divides[\s\S]*# fail 2$/);
  expect(failureExcerpt("\u001b[31mshort\u001b[0m\n")).toBe("short");
});

test("an excerpt is never longer than asked", () => {
  const lines = fc.array(fc.constantFrom("Error: no", "ok", "", "x".repeat(700), "detail"), {
    size: "large",
  });
  const property = fc.property(
    lines,
    fc.nat(2000),
    (output, most) => failureExcerpt(output.join("\n"), most).length <= most,
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("files are found by their whole path, or by a bare name that only one has", () => {
  const output =
    "at /slots/1/src/data.js:3\n at C:\\p\\app\\[id]\\page.tsx(1,2)\n sum_test.go:9: no\n node_modules/x/index.js\n see my notes.md.";
  const candidates = [
    "a.js",
    "data.js",
    "src/data.js",
    "app/[id]/page.tsx",
    "pkg/sum_test.go",
    "index.js",
    "my notes.md",
  ];
  expect(filesNamedIn(output, candidates)).toEqual([
    "src/data.js",
    "app/[id]/page.tsx",
    "pkg/sum_test.go",
    "my notes.md",
  ]);
});
