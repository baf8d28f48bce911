import type { Task } from "../../src/core/plan.ts";
import type { ReadOptions } from "../../src/formats/format.ts";
import { type Reading, readPlan } from "../../src/formats/read-plan.ts";

export function read(source: string | object, options: Partial<ReadOptions> = {}): Reading {
  const text = typeof source === "string" ? source : JSON.stringify(source, null, 2);
  return readPlan([{ text }], { name: "plan", independent: false, ...options });
}

/** What each task waits for, as "a b". */
export function waits({ plan }: Reading): Record<string, string> {
  return Object.fromEntries(
    plan.tasks.map(({ id, requires }) => [id, requires.map((each) => each.id).join(" ")]),
  );
}

export function task({ plan }: Reading, id: string): Task | undefined {
  return plan.tasks.find((each) => each.id === id);
}

export function errors({ problems }: Reading): string[] {
  return problems.filter(({ severity }) => severity === "error").map(({ message }) => message);
}

const times = <Made>(amount: number, make: (number: number) => Made): Made[] =>
  Array.from({ length: amount }, (_, index) => make(index + 1));

/** A plan of that many items in each imported format, in groups of ten. */
export const GENERATED: Record<string, (items: number) => string> = {
  checklist: (items) =>
    times(items, (n) => `${n % 10 === 1 ? `## Part ${n}\n` : ""}- [ ] Add \`src/f${n}.js\``).join("\n"),
  speckit: (items) =>
    times(
      items,
      (n) =>
        `${n % 10 === 1 ? `## Phase ${n}: Story\n` : ""}- [ ] T${n} ${n % 5 > 2 ? "[P] " : ""}[US1] Add a model in src/f${n}.js`,
    ).join("\n"),
  kiro: (items) =>
    times(items / 10, (n) => [
      `- [ ] ${n}. Part ${n}`,
      ...times(
        10,
        (m) => `  - [ ] ${n}.${m} Add model ${m}\n    - Create src/f${n}.js\n    - _Requirements: 1.1_`,
      ),
    ])
      .flat()
      .join("\n"),
  openspec: (items) =>
    times(items / 10, (n) => [`## ${n}. Part`, ...times(10, (m) => `- [ ] ${n}.${m} Add model ${m}`)])
      .flat()
      .join("\n"),
  taskmaster: (items) => {
    const entry = (id: number): object => ({
      id,
      title: `Add ${id}`,
      status: "pending",
      dependencies: id > 1 ? [id - 1] : [],
    });
    return JSON.stringify(
      { master: { tasks: times(items / 10, (n) => ({ ...entry(n), subtasks: times(10, entry) })) } },
      null,
      2,
    );
  },
  ralph: (items) => {
    const story = (n: number): object => ({
      id: `US-${n}`,
      title: `Add ${n}`,
      acceptanceCriteria: ["Works"],
      priority: n,
      passes: false,
    });
    return JSON.stringify({ userStories: times(items, story) }, null, 2);
  },
  gsd: (items) => {
    const phase = (id: number): object => ({
      id,
      name: "Part",
      lifecycle: "active",
      done: 0,
      todo: times(10, (m) => ({
        id: `${id}.${m}`,
        name: `Add ${m}`,
        lifecycle: "pending",
        level: "L1",
        requires: [],
      })),
    });
    return JSON.stringify({ project: "shop", phases: times(items / 10, phase) }, null, 2);
  },
};
