import { expect, test } from "vitest";
import { groupTasks } from "../../src/core/grouping.ts";
import type { Settings } from "../../src/core/settings.ts";
import type { Reading } from "../../src/formats/read-plan.ts";
import { errors, GENERATED, read, task, waits } from "../support/plans.ts";

const list = (...titles: string[]): string => titles.map((title) => `- [ ] ${title}\n`).join("");
const numbered = (from: number, to: number, text: string): string =>
  list(...Array.from({ length: to - from + 1 }, (_, index) => `T${from + index} ${text}`));

function units(reading: Reading): string[] {
  expect(errors(reading)).toEqual([]);
  const open = reading.plan.tasks.filter(({ done }) => !done);
  return groupTasks(reading.plan, open, { limits: { unitSize: 8 } } as Settings).map(({ tasks }) =>
    tasks.join(" "),
  );
}

test("failing tests join the task that makes them pass", () => {
  const text = list(
    "Write failing tests for the cart",
    "Implement the cart",
    "Add a page",
    "Write tests for tax",
    "Implement tax",
  );
  expect(units(read(text))).toEqual(["1 2", "3", "4 5"]);
  expect(units(read(text, { independent: true }))).toEqual(["1 2", "3", "4 5"]);
});

test("tests after their code, and mending tests, join nothing", () => {
  expect(units(read(list("Fix failing tests", "Add tax", "Write tests for tax", "Add a page")))).toHaveLength(
    4,
  );
});

test("a done task or a check by hand between the two closes no circle", () => {
  const text =
    "- [ ] Write failing tests\n- [x] Stub\n- [ ] Manually test it\n- [ ] Build it\n- [ ] Update the README";
  expect(units(read(text))).toEqual(["1 4", "3", "5"]);
});

test("a story's tests join its implementation", () => {
  const text = `## Phase 1: Story\n### Tests for it\n${numbered(1, 2, "[P] Contract test")}### Implementation\n${numbered(3, 4, "Model")}`;
  expect(units(read(text))).toEqual(["T1 T2 T3 T4"]);
});

test("a test that must fail joins the fix", () => {
  const text =
    "# Implementation Plan\n- [ ] 1. Write an exploration test\n  - This test MUST FAIL on unfixed code\n- [ ] 2. Fix\n- [ ] 3. Checkpoint";
  expect(units(read(text))).toEqual(["1 2", "3"]);
});

test("a phase of tests moves to the end of the code, and no test lands before it", () => {
  const reading = read(
    `## Phase 3.2: Tests First (TDD)\n${numbered(1, 4, "[P] Contract test")}${list("T5 Add a mock server")}${numbered(6, 9, "[P] Integration test")}` +
      `## Phase 3.3: Core\n${numbered(10, 12, "Model (depends on T1)")}## Phase 3.4: Integration\n${numbered(13, 15, "Route")}## Phase 3.5: Polish\n${list("T16 Tidy")}`,
  );
  expect(reading.plan.phases.map(({ id, requires }) => [id, requires])).toEqual([
    [2, []],
    [3, [2]],
    [4, [3]],
  ]);
  expect(units(reading)).toContain("T1 T2 T3 T4 T5 T6 T7 T15");
  expect(waits(reading)).toMatchObject({ T10: "", T1: expect.stringContaining("T14"), T9: "T15" });
  expect(task(reading, "T9")).toMatchObject({ phase: 3, spec: expect.stringContaining("must pass") });
});

test("a long plan's small parallel steps travel together, and keep their own dependencies", () => {
  const reading = read(GENERATED.speckit?.(30) ?? "");
  expect(units(reading)).toHaveLength(6);
  expect(waits(reading)).toMatchObject({ T3: "T2", T4: "T2" });
  expect(units(read(numbered(1, 30, "[P] Model")))).toHaveLength(30);
});

test("in our own format, failing tests without `with` get a warning", () => {
  const text = "### 1.1 Write failing tests for tax\n### 1.2 Add tax\n";
  expect(read(text).problems).toMatchObject([{ line: 1, message: expect.stringContaining('"with:"') }]);
  expect(read(`${text}- with: 1.1`).problems).toEqual([]);
});

test.each([
  "Deploy to production",
  "Build and deploy the app to Vercel",
  "Push updates to feature branch",
  "Merge PR to main",
  "Open a pull request",
  "Publish the package to npm",
  "Obtain a Stripe API key",
  "Obtain owner approval for the schema",
  "Create production secrets in Firebase Console",
  "[MANUAL] Configure DNS",
  "部署到生产环境",
])("%j is a gate", (title) => {
  expect(task(read(list(title)), "1")?.byPerson).toBe("gate");
});

test.each([
  "Manual test: log in",
  "Manual: create a branch, see its history",
  "Manually open the page and confirm that it loads",
  "Verify the layout manually",
  "Test on a real device",
  "Run manual testing from quickstart.md",
])("%j is testing by hand", (title) => {
  expect(task(read(list(title)), "1")?.byPerson).toBe("checklist");
});

test.each([
  "Write the deployment script",
  "Deploy smoke-check script",
  "Deploy the contract locally",
  "Push notifications for new orders",
  "Publish events to the queue",
  "Merge the two config files",
  "Create PR template",
  "Get API key from env",
  "Get the user's review by id",
  "Create user account",
  "Create a manual test procedure",
  "Manual theme toggle in settings",
  "Add a sync button (manual)",
  "Test in Firefox with Playwright",
  "Release the lock on exit",
])("%j is an agent's", (title) => {
  expect(task(read(list(title)), "1")?.byPerson).toBeUndefined();
});

test("testing by hand holds nothing back, and a gate does", () => {
  const reading = read("- [ ] a\n- [ ] Manual validation\n  - [ ] Keys work\n- [ ] Deploy\n- [ ] b");
  expect(task(reading, "2")?.byPerson).toBe("checklist");
  expect(waits(reading)).toEqual({ 1: "", 2: "1", 3: "1", 4: "3" });
});

test("two wide sets of parallel tasks keep their order with few links", () => {
  const reading = read(`## Phase 1\n### A\n${numbered(1, 50, "[P] a")}### B\n${numbered(51, 100, "[P] b")}`);
  expect(task(reading, "T51")?.requires).toHaveLength(50);
  expect(waits(reading).T100).toBe("T51");
});
