import { describe, expect, test } from "vitest";
import { errors, read, task, waits } from "../support/plans.ts";

const ids = (text: string): string[] => read(text).items.map(({ id }) => id);

describe("Spec Kit", () => {
  const PLAN = `# Tasks: Shop
## Format: \`- [ ] [ID] [P?]\`
Boilerplate.
## Phase 1: Setup
- [x] T001 Create the project
- [ ] T002 [P] [US1] Add a model in src/cart.js (FR-001)
- [ ] **T003** [P] Add a view in \`src/view.js\` per plan.md
- [ ] T004 [P1] Wire it with Node.js
## Phase 2: Polish
### Docs
- [ ] T005: [P] Write README.md
### Style
- [ ] T006 [P] Format (depends on T002)
## Liste de validation
- [ ] Tout est testé
`;

  test("keeps ids, phases, parallel marks, paths and stories", () => {
    const reading = read(PLAN, {
      beside: new Map([["spec.md", "- **FR-001**: Has a cart\n- **FR-002**: Is fast"]]),
    });
    expect(reading.plan).toMatchObject({
      format: "speckit",
      title: "Shop",
      goal: expect.not.stringContaining("Boilerplate"),
      phases: [{ title: "Setup" }, { title: "Polish", requires: [1] }],
      requirements: [{ id: "FR-001", text: "Has a cart" }],
    });
    expect(waits(reading)).toEqual({
      T001: "",
      T002: "T001",
      T003: "T001",
      T004: "T002 T003",
      T005: "",
      T006: "T002 T005",
    });
    expect(reading.plan.tasks.map(({ files }) => files.join())).toEqual([
      "",
      "src/cart.js",
      "src/view.js",
      "",
      "README.md",
      "",
    ]);
    expect(task(reading, "T002")).toMatchObject({
      size: "S",
      covers: ["FR-001"],
      spec: expect.stringContaining("US1"),
    });
    expect(task(reading, "T006")?.requires.map(({ gate }) => gate)).toEqual(["accepted", "checkpoint"]);
    expect(reading.problems).toMatchObject([{ line: 15, message: expect.stringContaining("not as work") }]);
  });

  test("independent keeps only what is declared", () => {
    expect(Object.values(waits(read(PLAN, { independent: true }))).filter(Boolean)).toEqual(["T002"]);
  });

  test("tasks may be headings, with their own dependencies, signs and criteria", () => {
    const reading = read(`# Tasks: Shop
## Phase 3.1: Core
### T001 ✅ Types
### T002 [P]: Cart
**File**: \`src/cart.js\`
**Dependencies**: None
**Acceptance Criteria**:
- [x] Adds
### T003: Page
**Dependencies**: None (static)
### T004: Wire
**Dependencies**: T001-T003, T009
## Validation Checklist
- [x] All good`);
    expect(reading.items.map(({ done }) => done)).toEqual([true, true, false, false]);
    expect(waits(reading)).toMatchObject({ T003: "", T004: "T001 T002 T003" });
    expect(task(reading, "T002")).toMatchObject({ title: "Cart", files: ["src/cart.js"], size: "M" });
    expect(reading.problems).toContainEqual(
      expect.objectContaining({ line: 11, message: expect.stringContaining("T009") }),
    );
  });

  test("a heading that details a listed task is part of it", () => {
    const reading = read("# Tasks: Shop\n## Progress\n- [ ] T001: Cart\n### T001: The cart\nKeep totals.");
    expect(reading.plan.tasks).toMatchObject([{ id: "T001", spec: "Keep totals." }]);
  });

  test("a task that is indented under another does not replace it", () => {
    const reading = read("- [ ] **T001 [US1]** Cart\n  - [ ] T002 Page");
    expect(reading.plan.tasks.map(({ title }) => title)).toEqual(["Cart", "Page"]);
  });

  test("order that is stated in prose holds between parallel tasks", () => {
    const text =
      "- [ ] T001 [P] a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n## Dependencies\n- T001 blocks T003\n- T002 before T001";
    expect(waits(read(text))).toEqual({ T001: "", T002: "", T003: "T001" });
  });

  test("a range is one task, a pasted copy is none, and a reused id is renamed", () => {
    const text =
      "# Tasks: A\n- [x] T005 Sum\n## Phase 1\n- [ ] T001-T004 Translate\n- [x] T005 Sum\n- [ ] T005 Other";
    expect(ids(text)).toEqual(["T001-T004", "T005", "T005-2"]);
    expect(read(text).problems.map(({ line }) => line)).toEqual([2, 4, 6]);
  });

  test("a declared circle is an error, and a wait for a later phase is reported", () => {
    expect(errors(read("- [ ] T001 [P] a (depends on T002)\n- [ ] T002 b (depends on T001)"))).toEqual([
      expect.stringContaining("Circular"),
    ]);
    expect(
      read("## Phase 1\n- [ ] T001 [P] a (depends on T002)\n## Phase 2\n- [ ] T002 b").problems,
    ).toMatchObject([{ severity: "warning", line: 2 }]);
  });

  test("a declared dependency wins over the order of the file", () => {
    expect(waits(read("- [ ] T001 [US1] a (depends on T002)\n- [ ] T002 b"))).toEqual({
      T001: "T002",
      T002: "",
    });
  });
});

describe("Kiro", () => {
  const PLAN = `# Implementation Plan
- [ ] 1. Set up
  - _Requirements: 1.1, 9.9_
- [x] 2. Cart
  - [x] 2.1 Model
  - [ ]* 2.2 Write a property test
    - _Requirements: 1.2_
  - [-] 2.3 View
- [ ] 3. Checkpoint
- [ ] 4. Page
`;

  test.each([PLAN, PLAN.replaceAll("  - [", "- [")])("children count, indented or not", (text) => {
    const reading = read(text);
    expect(reading.plan).toMatchObject({ format: "kiro", title: "plan" });
    expect(waits(reading)).toEqual({ 1: "", "2.1": "1", "2.2": "2.1 1", "2.3": "1", 3: "2.3", 4: "3" });
    expect(reading.plan.tasks.filter(({ optional }) => optional)).toMatchObject([
      { title: "Write a property test" },
    ]);
    expect(reading.problems.map(({ line }) => line)).toEqual([4, 8]);
  });

  test("only a requirement that is stated, and cited by work that must land, is traced", () => {
    const stated = "### Requirement 1: Cart\n#### Acceptance Criteria\n1. It adds\n2. It removes";
    const reading = read(PLAN, { beside: new Map([["requirements.md", stated]]) });
    expect(reading.plan.requirements).toEqual([{ id: "1.1", priority: "must", text: "It adds" }]);
    expect(task(reading, "1")).toMatchObject({ covers: ["1.1"], spec: expect.stringContaining("9.9") });
  });

  test("waves give the order, and a task that they omit follows those above it", () => {
    const waves = { waves: [{ tasks: ["1", "2.3", "4"] }, { tasks: ["2.2", "7"] }] };
    const reading = read(
      `${PLAN.replace("[x] 2.1", "[ ] 2.1")}\n\`\`\`json\n${JSON.stringify(waves)}\n\`\`\``,
    );
    expect(waits(reading)).toEqual({ 1: "", "2.3": "", 4: "", "2.1": "1 2.3 4", "2.2": "2.1", 3: "2.1" });
    expect(reading.problems.at(-1)?.message).toContain("task 7");
  });

  test("a parent whose children only test it is work itself", () => {
    const reading = read("# Implementation Plan\n- [ ] 1. Cart\n  - Keep totals\n  - [ ]* 1.1 Write tests");
    expect(reading.items).toHaveLength(1);
    expect(waits(reading)).toEqual({ 1: "", "1.1": "1" });
  });

  test("a parent that is written twice is read once", () => {
    expect(ids("# Implementation Plan\n- [x] 1. Cart\n- [ ] 1. Cart\n  - [ ] 1.1 Model")).toEqual(["1.1"]);
  });
});

describe("OpenSpec", () => {
  test("groups are phases, and steps without an id take their parent's", () => {
    const reading = read(
      "## 1. Core\n- [ ] 1.1 Model\n  - [x] Fields\n  - [ ] Rules\n- [x] ~~1.2 Old~~\n## 2. UI\n- [ ] 2.10 Page",
    );
    expect(reading.plan).toMatchObject({ format: "openspec", title: "plan", phases: [{ id: 1 }, { id: 2 }] });
    expect(reading.items.map(({ id }) => id)).toEqual(["1.1.1", "1.1.2", "1.2", "2.10"]);
  });

  test("the steps under a task's heading are the items", () => {
    const text =
      "## Phase 1\n### Task 1.1: Parse\n- [ ] Split\n- [ ] Join\n\n**Acceptance Criteria**:\n- [ ] Fast\n### Task 1.2: Print\nAll of it.";
    const reading = read(text, { path: "/p/openspec/changes/a/tasks.md" });
    expect(waits(reading)).toEqual({ "1.1.1": "", "1.1.2": "1.1.1", "1.2": "1.1.2" });
    expect(task(reading, "1.1.1")?.spec).toMatch(/Part of: 1.1 Parse.*Fast/s);
  });
});

test("a story in a PRD is done when its criteria are ticked", () => {
  const story = (id: string, mark: string): string =>
    `### ${id}: Log in\n**Acceptance Criteria:**\n- [x] a\n- [${mark}] b\n`;
  const reading = read(`# PRD\n## User Stories\n${story("US-001", "x")}${story("US-002", " ")}`, {
    path: "/p/PRD.md",
  });
  expect(reading).toMatchObject({
    plan: { format: "ralph" },
    items: [
      { id: "US-001", done: true },
      { id: "US-002", done: false },
    ],
  });
});
