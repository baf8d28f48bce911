// At these sizes a scan that is quadratic takes many minutes, and a linear one a moment.
import { expect, test } from "vitest";
import { trailingJson } from "../../src/agents/trailing-json.ts";
import { failureExcerpt, failureLines } from "../../src/core/fingerprint.ts";
import { inspectChange } from "../../src/core/inspection/inspect.ts";
import { parseTestReport } from "../../src/formats/test-reports.ts";
import { createRedactor, findSecret } from "../../src/host/secrets.ts";
import { read } from "../support/plans.ts";

const PIECES = [" ", "a.", "(", "[", "`", '\\"', "<!--", "\u001b]", "…"];
const TASK = "---\nstepwell: 1\n---\n# A\n## Phase 1: A\n### 1.1 A";
const redact = createRedactor(["q7Rb2Zk9Lw4Tn6Yc".repeat(2)]);

test.each(PIECES)("a long run of %j stalls no reader", (piece) => {
  const run = `x${piece.repeat(400_000 / piece.length)}!\u2028x`;
  expect(read(`${TASK}\n- verify: ${run}\n\n${run}\n`).plan.tasks).toHaveLength(1);
  expect(read(`- [ ] Add ${run}\n`).plan.tasks).toHaveLength(1);
  expect(parseTestReport(`1..1\nok ${run}`)?.size).toBe(1);
  expect(parseTestReport(`<testsuite><testcase name="a"/>${run}</testsuite>`)?.size).toBe(1);
  expect([failureLines(run), failureExcerpt(run).length <= 4000]).toEqual([[], true]);
  expect([redact(run) === run, trailingJson(`${run}}`)]).toEqual([true, undefined]);
});

test("a change of 30,000 files is inspected, and what is said of it is bounded", () => {
  const changes = Array.from({ length: 30_000 }, (_, at) => ({
    path: `src/part${at % 100}/file${at}${at % 2 ? ".test" : ""}.js`,
    status: at % 3 ? "added" : "modified",
    gitlink: false,
    binary: false,
    added: ["<<<<<<< ours"],
    removed: [],
  }));
  const { faults, outside } = inspectChange({
    changes,
    declared: ["src/**"],
    existing: [],
    checkCommands: ["npm test"],
    findSecret,
  });
  expect([faults.length, outside]).toEqual([100, []]);
});
