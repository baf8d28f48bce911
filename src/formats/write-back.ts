import type { Task } from "../core/plan.ts";
import type { ReadOptions } from "./format.ts";
import { type Draft, giveIds, type Item, isWork, itemsOf, type Mark } from "./imported/draft.ts";
import { Json } from "./imported/json.ts";
import { isJson, JSON_IMPORTERS, MARKDOWN_IMPORTERS } from "./importers.ts";
import { Refusal } from "./limits.ts";
import { readMarkdown, withBox } from "./markdown.ts";

/** With `file`, a task of a plan that is a folder is looked for in that file alone. */
type Named = Pick<Task, "id" | "title" | "file"> & { namesake?: { index: number; of: number } };

interface Edit {
  offset: number;
  length: number;
  text: string;
}

/**
 * The source with the marks of these tasks' items changed, and those of the parents that they
 * complete or reopen. No other byte changes, and a task that is not found changes nothing.
 */
export function markDone(
  format: string,
  file: string,
  text: string,
  tasks: readonly Named[],
  { tag, done }: { tag?: string; done: boolean },
): string {
  const path = file.replaceAll("\\", "/");
  const draft = draftOf(format, text, { name: "", independent: true, path, tag });
  if (!draft) return text;
  const found = findItems(
    itemsOf(draft).filter(isWork),
    tasks.filter((task) => task.file === undefined || `/${path}`.endsWith(`/${task.file}`)),
  );
  const marks: Mark[] = [];
  const edits: Edit[] = [];
  const change = (item: Item): void => {
    for (const mark of done || item.done ? item.marks : []) marks.push(mark);
    item.done = done;
  };
  const isComplete = (item: Item): boolean => item.done || !!item.leftOut;
  /** Returns whether the item is or holds one of those found. */
  const visit = (item: Item): boolean => {
    const below = item.children.filter(visit).length > 0;
    if (found.has(item) || (below && !item.ownWork && (!done || item.children.every(isComplete))))
      change(item);
    return below || found.has(item);
  };
  for (const { items, marks: own = [], counter } of draft.groups) {
    const wasComplete = items.every(isComplete);
    if (items.filter(visit).length === 0) continue;
    if (done ? items.every(isComplete) : wasComplete) marks.push(...own);
    if (counter)
      edits.push({ offset: counter.offset, length: counter.length, text: countOf(items, found, text, done) });
  }
  return applied(text, [...edits, ...editsFor(text, marks, done)]);
}

function draftOf(format: string, text: string, options: ReadOptions): Draft | undefined {
  const named = ({ name }: { name: string }): boolean => name === format;
  try {
    const draft = isJson(options.path, text)
      ? JSON_IMPORTERS.find(named)?.draft(new Json(text), options)
      : MARKDOWN_IMPORTERS.find(named)?.draft([readMarkdown({ text })], options);
    if (draft) giveIds(draft);
    return draft;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** By id and title; then by a title that only one item has; then by id, if the title was only reworded. */
function findItems(items: readonly Item[], tasks: readonly Named[]): Set<Item> {
  const byId = new Map(items.map((item) => [item.id, item]));
  const byTitle = new Map<string, Item[]>(tasks.map(({ title }) => [title, []]));
  for (const item of items) byTitle.get(item.title)?.push(item);
  const found = new Set<Item>();
  for (const { id, title, namesake } of tasks) {
    const [numbered, alike = []] = [byId.get(id), byTitle.get(title)];
    const titled = alike.length === 1 ? alike[0] : undefined;
    // After an insertion, a position may name another item of the same title. Their order still tells them apart.
    if (namesake && namesake.of > 1 && alike.some((item) => item.positional)) {
      if (alike.length === namesake.of) found.add(alike[namesake.index] as Item);
      continue;
    }
    const item =
      numbered?.title === title
        ? numbered
        : (titled ?? (numbered && isReworded(numbered, title) && numbered));
    if (item) found.add(item);
  }
  return found;
}

function isReworded(item: Item, title: string): boolean {
  const words = (text: string): string[] => text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]+/gu) ?? [];
  const [now, before] = [new Set(words(item.title)), words(title)];
  const kept = before.filter((word) => now.has(word)).length;
  // Neighbours often differ in one word, and after an edit above them they swap their positions.
  if (item.positional) return kept > 0 && words(item.title).slice(0, before.length).join() === before.join();
  return kept > before.length / 2;
}

/** Only marks that say "done" outright count: an item that awaits its review does not. */
function countOf(items: readonly Item[], found: ReadonlySet<Item>, text: string, done: boolean): string {
  const says = (mark: Mark): boolean => "offset" in mark && text.startsWith(mark.done, mark.offset);
  return String(items.filter((item) => (found.has(item) ? done : item.marks.some(says))).length);
}

function editsFor(text: string, marks: readonly Mark[], done: boolean): Edit[] {
  const lines = marks.some((mark) => "line" in mark) ? [...text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)] : [];
  return marks.map((mark) => {
    if ("offset" in mark)
      return { offset: mark.offset, length: mark.length, text: done ? mark.done : mark.open };
    const { index, 0: line } = lines[mark.line - 1] as RegExpExecArray;
    return { offset: index, length: line.length, text: withBox(line, done) };
  });
}

function applied(text: string, edits: Edit[]): string {
  const parts: string[] = [];
  let end = 0;
  for (const edit of edits.sort((one, other) => one.offset - other.offset)) {
    parts.push(text.slice(end, edit.offset), edit.text);
    end = edit.offset + edit.length;
  }
  return parts.join("") + text.slice(end);
}
