import type { Task } from "../core/plan.ts";
import { readPlan } from "./read-plan.ts";

/** The source with the marks of these tasks' items changed, and no other byte. */
export function markDone(
  format: string,
  file: string,
  text: string,
  tasks: readonly Pick<Task, "id" | "title">[],
  options: { tag?: string; done: boolean },
): string {
  const { plan } = readPlan([{ text }], { name: file, independent: true });
  if (format === "stepwell" || plan.format !== format) return text;
  const wanted = new Set(tasks.map(({ id, title }) => `${id} ${title}`));
  const parts = text.split(/(\r\n?|\n)/);
  for (const { id, title, line = 0, done } of plan.tasks) {
    if (done === options.done || !wanted.has(`${id} ${title}`)) continue;
    const index = (line - 1) * 2;
    parts[index] = (parts[index] ?? "").replace(/\[.?\]/, options.done ? "[x]" : "[ ]");
  }
  return parts.join("");
}
