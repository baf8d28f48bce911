import { describe, expect, test } from "vitest";
import { errors, read, task, waits } from "../support/plans.ts";

const entry = (id: number | string, dependencies: unknown[] = [], more: object = {}): object => ({
  id,
  title: `Do ${id}`,
  status: "pending",
  dependencies,
  ...more,
});

describe("Task Master", () => {
  const tasks = [entry(1)];

  test.each([
    { tasks },
    { master: { tasks } },
    { master: tasks },
    { work: tasks },
    { tags: { master: { tasks } } },
  ])("reads the shape %j", (file) => {
    expect(read(file)).toMatchObject({ plan: { format: "taskmaster" }, items: [{ id: "1" }], problems: [] });
  });

  test("the tag is the one asked for, else the current one, else master", () => {
    const file = { master: { tasks }, next: { tasks: [entry(2)] }, none: { tasks: [] } };
    expect(read(file)).toMatchObject({
      tag: "master",
      problems: [{ message: expect.stringContaining("next") }],
    });
    expect(read(file, { currentTag: "next" }).items).toMatchObject([{ id: "2" }]);
    expect(read(file, { currentTag: "next", tag: "master" }).tag).toBe("master");
    expect(errors(read(file, { tag: "nxt" }))).toEqual([expect.stringMatching(/"nxt".*master, next/)]);
  });

  test("a bare dependency is a sibling, a dotted one is absolute, and a parent's are inherited", () => {
    const reading = read({
      tasks: [
        entry(1, [], { subtasks: [entry(1), entry(2)] }),
        entry("2", [], { subtasks: [entry(1, ["1.1"]), entry(2, [1]), entry(3)] }),
        entry(3, ["1"], { subtasks: [entry(1)] }),
      ],
    });
    expect(waits(reading)).toEqual({
      "1.1": "",
      "1.2": "1.1",
      "2.1": "1.1",
      "2.2": "2.1",
      "2.3": "",
      "3.1": "1.1 1.2",
    });
  });

  test("only done is done, and what is deferred or cancelled does not run", () => {
    const reading = read({
      tasks: [
        entry(1, [], { status: "review", testStrategy: "rm -rf a" }),
        entry(2, [1], { status: "deferred", subtasks: [entry(1)] }),
        entry(3, [2]),
        entry(4, [5], { status: "done" }),
        entry(5, [], { status: "cancelled" }),
      ],
    });
    expect(reading.items.map(({ done }) => done)).toEqual([false, false, false, true, false]);
    expect(waits(reading)).toEqual({ 1: "", 3: "1", 4: "" });
    expect(task(reading, "1")).toMatchObject({ verify: [], spec: expect.stringContaining("rm -rf a") });
    expect(reading.problems).toHaveLength(3);
  });

  test("an unknown status is reported", () => {
    expect(read({ tasks: [entry(1, [], { status: "finished" })] }).problems).toMatchObject([{ line: 3 }]);
  });

  test("a dangling dependency is reported with its line, and a circle is an error", () => {
    expect(read({ tasks: [entry(1, [9])] }).problems).toMatchObject([{ severity: "warning", line: 3 }]);
    expect(errors(read({ tasks: [entry(1, [2]), entry(2, [1])] }))).toEqual([
      expect.stringContaining("Circular"),
    ]);
  });
});

describe("Ralph", () => {
  const story = (id: string, more: object): object => ({ id, title: id, passes: false, ...more });

  test.each(["userStories", "stories", "features"])("%s run by priority", (key) => {
    const reading = read({
      project: "Shop",
      [key]: [
        story("a", { priority: 2, acceptanceCriteria: ["Adds"] }),
        story("b", { priority: 1, dependsOn: [] }),
      ],
    });
    expect(reading.plan).toMatchObject({ format: "ralph", title: "Shop" });
    expect(waits(reading)).toEqual({ a: "b", b: "" });
    expect(task(reading, "a")?.spec).toBe("Acceptance criteria:\n- Adds");
  });

  test("declared dependencies replace the order", () => {
    const userStories = [
      story("a", { dependsOn: [] }),
      story("b", { dependsOn: [] }),
      story("c", { dependsOn: ["a"] }),
    ];
    expect(waits(read({ userStories }))).toEqual({ a: "", b: "", c: "a" });
  });

  test("a bare list of features needs neither ids nor titles", () => {
    expect(read([{ description: "Log in", passes: true }]).items).toEqual([
      { id: "1", title: "Log in", done: true },
    ]);
  });
});

test("gsd-lite's states, levels, gates, decisions and research carry on", () => {
  const todo = (id: string, lifecycle: string, more: object = {}): object => ({
    id,
    name: id,
    lifecycle,
    ...more,
  });
  const requires = [
    { kind: "phase", id: 1 },
    { kind: "task", id: "2.1" },
  ];
  const state = {
    project: "Shop",
    phases: [
      {
        id: 2,
        todo: [
          todo("2.1", "blocked", { blocked_reason: "CSV?" }),
          todo("2.2", "failed", { level: "L3", requires }),
        ],
      },
      { id: 1, todo: [todo("1.1", "checkpointed", { checkpoint_commit: "abc", review_required: false })] },
    ],
    decisions: [{ id: "d", summary: "Grams", phase: 1, task: "1.1" }],
    research: {
      expires_at: "2030-01-01T00:00:00Z",
      sources: [{ ref: "a book" }],
      decision_index: { r: { summary: "JSON" } },
    },
  };
  const reading = read(state, {
    beside: new Map([["phases/phase-2.md", "## Task 2.2: Share\n- Files: src/share.js"]]),
  });
  expect(reading.problems).toEqual([]);
  expect(task(reading, "1.1")).toMatchObject({ done: true, level: "L0" });
  expect(task(reading, "2.2")).toMatchObject({
    level: "L3",
    files: ["src/share.js"],
    requires: [
      { id: "1", gate: "phase" },
      { id: "2.1", gate: "accepted" },
    ],
  });
  expect(reading.plan.carried).toEqual({
    decisions: [{ summary: "Grams", phase: 1, task: "1.1" }],
    research: {
      summary: "",
      decisions: [{ id: "r", summary: "JSON" }],
      sources: ["a book"],
      expiresAt: Date.UTC(2030, 0),
    },
    commits: [{ task: "1.1", commit: "abc" }],
    blocked: [{ task: "2.1", question: "CSV?" }],
    unreviewed: ["1.1"],
  });
  expect(errors(read({ ...state, schema_version: 2 }))).toEqual([expect.stringContaining("Update Stepwell")]);
});

test.each([
  ['{\n"tasks": [\n{"id": 1 "title": "a"}]}', 3, /not valid JSON/],
  ['{"tasks": [\n{"id": 1, "dependencies": "2"}]}', 2, /"dependencies"/],
  ['{"userStories": [\n7]}', 2, /not an object/],
  ['{"phases": [{"id": 1, "todo": [{"id": 1, "lifecycle": "Done"}]}]}', 1, /none of pending/],
  ['{"name": "a package"}', undefined, /no plan that Stepwell knows/],
  [`{"tasks": ${"[".repeat(100_000)}`, 1, /nested/],
])("JSON that cannot be read is refused with its cause (%#)", (text, line, message) => {
  const [problem] = read(text).problems;
  expect([problem?.severity, problem?.line, problem?.message]).toEqual([
    "error",
    line,
    expect.stringMatching(message),
  ]);
});
