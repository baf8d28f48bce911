import fc from "fast-check";
import { expect, test } from "vitest";
import { lintPlan } from "../../src/core/lint.ts";
import { type Dependency, newTask, type Plan, type Task } from "../../src/core/plan.ts";

const on = (...ids: string[]): Dependency[] => ids.map((id) => ({ id, gate: "accepted" }));
const task = (id: string, fields: Partial<Task> = {}): Task =>
  newTask({ id, title: id, phase: 1, ...fields });

function lint(tasks: Task[], more: Partial<Plan> = {}): string[] {
  const phases = [...new Set(tasks.map(({ phase }) => phase))].map((id) => ({
    id,
    title: "",
    text: "",
    requires: id > 1 ? [id - 1] : [],
  }));
  const plan: Plan = { format: "checklist", title: "", goal: "", requirements: [], phases, tasks, ...more };
  return lintPlan(plan).map(({ severity, message }) => `${severity}: ${message}`);
}

test.each<[string, Task[], RegExp]>([
  ["no tasks", [], /^error: .*no tasks/],
  ["an id used twice", [task("a"), task("A")], /^error: Duplicate task id A/],
  ["an unknown task", [task("a", { requires: on("1") })], /^error: .*unknown task 1.*"phase 1"/],
  ["an unknown phase", [task("a", { requires: [{ id: "7", gate: "phase" }] })], /^error: .*unknown phase 7/],
  ["an unknown partner", [task("a", { with: "b" })], /^error: .*unknown task b/],
  ["a unit across phases", [task("a"), task("b", { phase: 2, with: "a" })], /^error: .*cannot span phases/],
  [
    "a task that waits for itself",
    [task("a", { requires: on("a") })],
    /^error: Circular dependency: a → a\./,
  ],
  [
    "a cycle",
    [task("a", { requires: on("b") }), task("b", { requires: on("a") }), task("c", { requires: on("a") })],
    /: a → b → a\./,
  ],
  [
    "a cycle through the phase order",
    [task("a", { requires: on("b") }), task("b", { phase: 2 })],
    /a → b → phase 2 → phase 1 → a\./,
  ],
  [
    "waiting for one's own phase",
    [task("a", { requires: [{ id: "1", gate: "phase" }] })],
    /a → phase 1 → a\./,
  ],
  [
    "a cycle through a unit",
    [task("a"), task("b", { requires: on("a") }), task("c", { requires: on("b"), with: "a" })],
    /\(a, c\) → b → \(a, c\)/,
  ],
  ["an unknown requirement", [task("a", { covers: ["R9"] })], /^warning: .*unknown requirement R9/],
  ["a check that never ends", [task("a", { verify: ["npm run dev"] })], /^warning: .*keeps running/],
  ["a placeholder", [task("a", { verify: ["node <file>"] })], /^warning: .*placeholder/],
  ["an unclosed quote", [task("a", { verify: ["echo 'a"] })], /^warning: .*unclosed quote/],
])("%s gives one message", (_, tasks, message) => {
  expect(lint(tasks)).toEqual([expect.stringMatching(message)]);
});

test.each([
  "/etc/passwd",
  "../a",
  "a/../../b",
  "C:\\a",
  "~/a",
  "\\\\host\\a",
  ".git/config",
  "a/.GIT/hooks/x",
  "**/../a",
])("the path %s is refused", (path) => {
  expect(lint([task("a", { files: [path] })])).toEqual([
    expect.stringMatching(/^error: .*(outside the repository|inside \.git)/),
  ]);
});

test("ordinary paths, and order inside a unit, pass", () => {
  const files = [".github/a.yml", ".gitignore", "a/../b", "src/**", "a..b"];
  expect(lint([task("a", { files, with: "b" }), task("b", { requires: on("a"), with: "a" })])).toEqual([]);
});

test("an uncovered requirement is a warning", () => {
  expect(lint([task("a")], { requirements: [{ id: "R1", priority: "must", text: "" }] })).toEqual([
    expect.stringMatching(/^warning: No task covers requirement R1/),
  ]);
});

test("only our own format is held to a phase size", () => {
  const tasks = Array.from({ length: 11 }, (_, index) => task(`t${index}`));
  expect(lint(tasks)).toEqual([]);
  expect(lint(tasks, { format: "stepwell" })).toEqual([
    expect.stringMatching(/^warning: Phase 1 has 11 tasks/),
  ]);
});

test("a cycle of 100,000 tasks gives one short message", () => {
  const size = 100_000;
  const messages = lint(
    Array.from({ length: size }, (_, index) => task(`t${index}`, { requires: on(`t${(index + 1) % size}`) })),
  );
  expect(messages).toHaveLength(1);
  expect(messages[0]?.length).toBeLessThan(300);
});

test("a cycle is reported exactly when some task can never start", () => {
  const row = fc.record({
    phase: fc.integer({ min: 1, max: 2 }),
    waits: fc.array(fc.nat(5), { maxLength: 1 }),
  });
  fc.assert(
    fc.property(fc.array(row, { minLength: 6, maxLength: 6 }), (rows) => {
      const tasks = rows.map(({ phase, waits }, index) =>
        task(String(index), { phase, requires: on(...waits.map(String)) }),
      );
      const done = new Set<string>();
      const ready = (each: Task): boolean =>
        each.requires.every(({ id }) => done.has(id)) &&
        tasks.every((other) => other.phase >= each.phase || done.has(other.id));
      for (const _ of tasks) for (const each of tasks.filter(ready)) done.add(each.id);
      expect(lint(tasks).some((message) => message.includes("Circular"))).toBe(done.size < tasks.length);
    }),
    { seed: 1, numRuns: 500 },
  );
});
