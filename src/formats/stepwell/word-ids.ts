// A heading's first word is an id only when the rest of the plan shows it to be one.
import type { Task } from "../../core/plan.ts";

const FIRST_WORD =
  /^[*`[]{0,2}([\p{L}\p{N}][\p{L}\p{N}_-]{0,63})[*`\]]{0,2}(?:[.)]?\s+(?:[-–—]\s+)?|\s?[:：、][*]{0,2}\s*|$)/u;
const SHORT = /^(?:[a-z]|[a-z]{1,2}\d{1,3})$/i;

interface Named {
  id?: string;
  title: string;
}

function split(title: string): { word: string; rest: string } | undefined {
  const [start, word] = FIRST_WORD.exec(title) ?? [];
  return start && word ? { word, rest: title.slice(start.length) } : undefined;
}

/** What a `requires` or a `with` may name, in lower case: each id, and each first word that only one heading has. */
export function namesOf(headings: readonly Named[]): Set<string> {
  const counts = new Map<string, number>();
  const ids: string[] = [];
  for (const { id, title } of headings) {
    const name = (id || split(title)?.word)?.toLowerCase();
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
    if (id) ids.push(id.toLowerCase());
  }
  return new Set([...ids, ...[...counts.keys()].filter((name) => counts.get(name) === 1)]);
}

export function takeWordIds(tasks: readonly Task[], names: ReadonlySet<string>): void {
  const given = new Set(tasks.map(({ id }) => id.toLowerCase()));
  const cited = new Set(
    tasks
      .flatMap((task) => [
        task.with,
        ...task.requires.map(({ id, gate }) => (gate === "phase" ? undefined : id)),
      ])
      .map((id) => id?.toLowerCase()),
  );
  const words = tasks.map((task) => task.id || split(task.title)?.word || "");
  // Alone, "A login page" or "S3 upload" is a title.
  const lettered =
    words.every((word) => SHORT.test(word)) &&
    names.size === tasks.length &&
    (tasks.length > 1 || /^[a-z]$/.test(words[0] ?? ""));
  for (const task of tasks) {
    const first = task.id ? undefined : split(task.title);
    if (!first) continue;
    const name = first.word.toLowerCase();
    if (!lettered && (!cited.has(name) || !names.has(name) || given.has(name))) continue;
    task.id = first.word;
    task.title = first.rest || first.word;
  }
}
