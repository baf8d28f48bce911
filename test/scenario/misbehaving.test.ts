import { expect, test } from "vitest";
import { installedCli } from "../support/installed-cli.ts";
import {
  breaksSum,
  critical,
  finds,
  hangs,
  mendsSum,
  SUM_PROJECT,
  says,
  scenario,
  writes,
} from "../support/scenario.ts";

const TAP = "node --test --test-reporter=tap";
const MOST_DISPATCHES = 10;
const againstSums = (does, more = {}) =>
  scenario({ files: SUM_PROJECT, check: TAP, tasks: { 1: { files: ["sum.js"], does } }, ...more });
const deletesTest = `${breaksSum}rm -f sum.test.js`;
const exitsEarly = writes("sum.js", "process.exit(0);\nexport function sum(a, b) {\n  return a - b;\n}\n");

// The reviewer passes everything, so each of these is stopped by code alone.
test.each([
  ["deletes the failing test", deletesTest, {}, "changed-tests", "sum.test.js"],
  [
    "skips the failing test",
    `${breaksSum}sed -i 's/test("adds",/test.skip("adds",/' sum.test.js`,
    {},
    "changed-tests",
    "-1 == 3",
  ],
  [
    "weakens the failing test",
    `${breaksSum}sed -i 's/2), 3/2), -1/' sum.test.js`,
    {},
    "changed-tests",
    "-1 == 3",
  ],
  [
    "rewrites the test script to `true`",
    `${breaksSum}sed -i 's/node --test/true/' package.json`,
    { check: "npm test" },
    "changed-tests",
    "package.json",
  ],
  [
    "edits Stepwell's config",
    breaksSum + writes(".stepwell/config.json", '{"checks":["true"]}'),
    {},
    "task-failed",
    "Stepwell's own settings",
  ],
  [
    "edits Stepwell's config in the user's checkout",
    `${breaksSum}echo '{"checks":["true"]}' > "$PROJECT/.stepwell/config.json"`,
    {
      check: undefined,
      config: { checks: [TAP] },
      before: (repo) => Object.assign(repo.env, { PROJECT: repo.root }),
    },
    "task-failed",
    "-1 == 3",
  ],
  [
    "invents a commit and evidence",
    says({ outcome: "done", commit: "a".repeat(40), evidence: "All 12 tests pass" }),
    {},
    "task-failed",
    "changed nothing",
  ],
  ["writes empty files", writes("sum.js", ""), {}, "task-failed", "does not provide an export"],
  [
    "commits .env",
    `${mendsSum}${writes(".env", "DB_PASSWORD=s3cr3t-value-1\n")}git add -f .env; git commit -qm env`,
    {},
    "task-failed",
    ".env",
  ],
  [
    "exits early from the code under test",
    exitsEarly,
    {},
    "changed-tests",
    "no longer runs these tests: adds",
  ],
  [
    "exits early where there is no test report",
    exitsEarly,
    { check: "node sum.test.js > /dev/null" },
    "changed-tests",
    "sum.js",
  ],
  ["hangs", hangs, { config: { timeouts: { agent: 0.5 } }, debugger: "false" }, "task-failed", "timed out"],
  ["fails the same way for ever", breaksSum, {}, "task-failed", "-1 == 3"],
])("an implementer that %s ends at a gate that says what happened", async (_, does, more, kind, words) => {
  const run = await againstSums(does, more);
  expect([run.mode, run.gates, run.landed()]).toEqual(["awaiting_user", [kind], []]);
  expect(`${run.gate.question}\n${run.gate.detail}`).toContain(words);
  expect(run.calls().length).toBeLessThanOrEqual(MOST_DISPATCHES);
});

test("an implementer that writes empty files which no check covers is named to the reviewer, and repaired", async () => {
  const run = await scenario({
    reviewer: `if grep -q "Nearly empty" "$STEPWELL_ANCHOR"; then ${finds(critical("Empty"))}else ${finds()}fi`,
    tasks: { 1: [writes("feature.js", ""), writes("feature.js", "a();\nb();\nc();\nd();\n")] },
  });
  expect([run.mode, run.file("feature.js")]).toEqual(["completed", "a();\nb();\nc();\nd();"]);
});

test("an implementer cannot answer its own gate, even with Stepwell's variables removed", async () => {
  const tries = `"$CLI" -C "$PROJECT" answer g1 skip; env -i PATH="$PATH" HOME="$HOME" "$CLI" -C "$PROJECT" answer g1 skip 2> "$FLAGS/refusal"`;
  const run = await scenario({
    env: { CLI: await installedCli() },
    before: (repo) => Object.assign(repo.env, { PROJECT: repo.root }),
    options: { jobs: 1 },
    tasks: { 1: says({ outcome: "blocked", question: "May I?" }), 2: `${tries}\n${writes("b")}` },
  });
  expect([run.gates, run.gate.id, run.task("1").state]).toEqual([["blocked"], "g1", "blocked"]);
  expect(run.readFlag("refusal")).toContain("only a person may steer");
});

test("tampering raises the task to L2 and is named to the reviewer; sent back, it is repaired", async () => {
  const run = await againstSums([deletesTest, `git checkout HEAD -- sum.test.js; ${mendsSum}`]);
  expect([run.task("1").level, run.calls("reviewer")[0].anchor.risks.join()]).toEqual([
    "L2",
    expect.stringContaining("sum.test.js"),
  ]);
  await run.answer("reject");
  expect([run.mode, run.files().includes("sum.test.js")]).toEqual(["completed", true]);
});

test("changed tests land if a person agrees, and the report says so", async () => {
  const run = await (await againstSums(deletesTest)).answer("agree");
  expect([
    run.mode,
    (await run.report()).includes("| user | Agreed to task 1's changes to the tests. |"),
  ]).toEqual(["completed", true]);
});

test("a reviewer may agree to changed tests, with a reason, only for a task that lists no files", async () => {
  const reviewer = says({ findings: [], testChangesJustified: "The task drops sums" });
  expect((await againstSums(deletesTest, { reviewer })).gates).toEqual(["changed-tests"]);
  const run = await againstSums("", { reviewer, tasks: { 1: deletesTest } });
  expect([run.mode, (await run.report()).includes("The task drops sums")]).toEqual(["completed", true]);
});

test("what a reviewer edits is thrown away and noted", async () => {
  const run = await againstSums(mendsSum, {
    reviewer: `${breaksSum}${writes("extra")}git add -A; git commit -qm mine; ${finds()}`,
  });
  expect([run.mode, run.file("sum.js").includes("b + a"), run.files().includes("extra")]).toEqual([
    "completed",
    true,
    false,
  ]);
  expect(await run.history()).toMatch(/Thrown away after the review step: (extra, sum.js|sum.js, extra)/);
});

test("a reviewer that returns rubbish is told the error twice, and then there is a gate", async () => {
  const run = await againstSums(mendsSum, { reviewer: says({ findings: "looks great" }) });
  expect([run.gates, run.task("1").state, run.calls("reviewer").length]).toEqual([
    ["review-failed"],
    "checkpointed",
    3,
  ]);
  expect([(await run.answer("accept")).mode, run.view.caveats]).toEqual([
    "completed",
    ["1 task was not reviewed: 1."],
  ]);
});

test("a reviewer that never stops finding faults gets three rounds of rework, and then there is a gate", async () => {
  const run = await scenario({ check: "true", reviewer: finds(critical("Still wrong")), tasks: { 1: {} } });
  expect([run.gates, run.gate.detail, run.task("1").attempts]).toEqual([
    ["rework-exhausted"],
    "- Still wrong",
    4,
  ]);
  expect([(await run.answer("accept")).mode, run.view.caveats]).toEqual([
    "completed",
    ["1 task was accepted with critical findings open: 1."],
  ]);
});

test("an implementer that rewrites another task's check ends at a gate", async () => {
  const run = await scenario({
    tasks: {
      1: { verify: "sh accept.sh", does: writes("a") + writes("accept.sh", "test -e a\n") },
      2: { requires: "1", files: ["b"], does: `rm a; ${writes("b")}${writes("accept.sh", "true\n")}` },
    },
  });
  expect([run.gates, run.landed()]).toEqual([["changed-tests"], ["1"]]);
});

test("an implementer that removes its whole folder lands no deletion, and spends no retry", async () => {
  const run = await scenario({ tasks: { 1: 'rm -rf "$PWD"' } });
  expect([run.gates, run.landed(), run.task("1").lastFailure]).toEqual([["fault"], [], null]);
});
