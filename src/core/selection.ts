import type { Plan, Task } from "./plan.ts";

/** The tasks that one entry of `--only` names: a task, all tasks under an id, or `phase 2`. */
export function named(plan: Plan, entry: string): Task[] {
  const phase = /^phase[\s:_-]*(\d+)$/i.exec(entry.trim())?.[1];
  const wanted = entry.trim().toLowerCase();
  return plan.tasks.filter((task) =>
    phase
      ? task.phase === Number(phase)
      : task.id.toLowerCase() === wanted || task.id.toLowerCase().startsWith(`${wanted}.`),
  );
}

/** Ids of the tasks to run. A task never goes without those that share its unit. */
export function selected(plan: Plan, only: string[] | undefined): Set<string> {
  const ids = new Set(
    (only ? only.flatMap((entry) => named(plan, entry)) : plan.tasks).map((task) => task.id),
  );
  const links = only
    ? plan.tasks.flatMap((task) => (task.with === undefined ? [] : [[task.id, task.with]]))
    : [];
  for (const id of ids)
    for (const link of links) if (link.includes(id)) for (const each of link) ids.add(each);
  return ids;
}
