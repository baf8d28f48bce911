// An imported plan can be optimised, revised and edited. These find the source's own item behind a task.
import { likeness } from "./keywords.ts";
import type { Task } from "./plan.ts";
import type { State } from "./state.ts";

/** Under the same id, a title with less in common is other work. */
const SAME_WORK = 0.3;

export function sourceItemOf({ sourceTasks }: State, task: Task): Task | undefined {
  const numbered = sourceTasks.get(task.id);
  if (task.origin || numbered?.title === task.title) return task.origin ? undefined : numbered;
  const titled = [...sourceTasks.values()].filter(({ title }) => title === task.title);
  if (titled.length === 1) return titled[0];
  return numbered && likeness(numbered.title, task.title) >= SAME_WORK ? numbered : undefined;
}

/** With its place among the items of the same title, which survives insertions as a positional id does not. */
export function itemsToMark(
  state: State,
  tasks: Task[],
): (Task & { namesake: { index: number; of: number } })[] {
  const items = tasks.flatMap((task) => sourceItemOf(state, task) ?? []);
  const namesakes = new Map<string, Task[]>(items.map(({ title }) => [title, []]));
  for (const task of state.sourceTasks.values()) namesakes.get(task.title)?.push(task);
  return items.map((item) => {
    const alike = namesakes.get(item.title) ?? [];
    return { ...item, namesake: { index: alike.indexOf(item), of: alike.length } };
  });
}
