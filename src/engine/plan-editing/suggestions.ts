// What may be typed at a place in a plan.
import { LEVELS, type Task } from "../../core/plan.ts";
import type { FieldName } from "../../formats/stepwell/field-names.ts";
import type { Entry, PlanMap } from "./map.ts";
import { mentionsOn } from "./mentions.ts";

export type Suggestion =
  | { kind: "field"; text: FieldName }
  | { kind: "value"; text: string; field: FieldName }
  | { kind: Entry["kind"]; text: string; title: string };

/** Best first. Each replaces the text between `from` and the cursor. */
export interface Suggestions {
  from: number;
  items: Suggestion[];
  /** Some were left out, so more typing should ask again. */
  partial?: boolean;
}

/** Handing a thousand to an editor holds it up. */
const MOST = 100;

/** Every field, in the order that they are offered, with the values that it always allows. */
const VALUES: Record<FieldName, readonly string[]> = {
  requires: [],
  files: [],
  verify: [],
  level: LEVELS,
  size: ["S", "M", "L"],
  covers: [],
  with: [],
  optional: ["yes", "no"],
  done: ["yes", "no"],
  research: [],
};
const BULLET = /^\s?[-*+]\s+(\p{L}*)$/u;
const LAST_ENTRY = /(?:^|[,，、])\s*((?:phase\s*)?[^\s,，、()]*)$/i;
const GATE = /\S\s*\((\w*)$/;
const IN_PROSE = /\b(?:depends on|requires|blocked by):?\s+(?:[\w.-]+,\s*)*([\w.-]*)$/i;

export function suggestionsAt(map: PlanMap, file: string, line: number, column: number): Suggestions {
  const page = map.pages.get(file);
  const before = page?.texts[line - 1]?.slice(0, column) ?? "";
  const owner = map.ownerAt(file, line);
  const kind = page?.document?.lines[line - 1]?.kind;
  if (!owner || (kind !== "item" && kind !== "text")) return { from: column, items: [] };
  const listed = new Set(
    mentionsOn(map, file, line).flatMap(({ entry, to }) => (entry && to !== column ? entry : [])),
  );
  const unlisted = (entries: Entry[]): Suggestion[] =>
    entries
      .filter((entry) => entry !== owner && !listed.has(entry))
      .map(({ kind, id, title }) => ({ kind, text: kind === "phase" ? `phase ${id}` : id, title }));
  if (!map.isOurs) return offer(column, IN_PROSE.exec(before), () => unlisted(tasksAround(map, owner)));

  const field = map.fieldAt(file, line);
  if (!field) return offer(column, BULLET.exec(before), () => fieldNames(map, owner, line));
  if (column < field.from) return { from: column, items: [] };
  const { name } = field;
  const values = (all: readonly string[]): Suggestion[] =>
    all.map((text) => ({ kind: "value", text, field: name }));
  const value = before.slice(field.from);
  const gate = name === "requires" && owner.kind === "task" ? GATE.exec(value) : null;
  if (gate) return offer(column, gate, () => values(["checkpoint", "accepted"]));
  return offer(column, LAST_ENTRY.exec(value), () => [
    ...unlisted(candidates(map, owner, name)),
    ...values(name === "requires" && listed.size === 0 ? ["none"] : VALUES[name]),
  ]);
}

/** The match's first group is what has been typed of the word. */
function offer(column: number, match: RegExpExecArray | null, all: () => Suggestion[]): Suggestions {
  const typed = match?.[1] ?? "";
  const [from, items] = [column - typed.length, match ? all() : []];
  if (items.length <= MOST) return { from, items };
  const fitting = items.filter(({ text }) => text.toLowerCase().startsWith(typed.toLowerCase()));
  return { from, items: fitting.slice(0, MOST), partial: true };
}

/** Only in the list that opens a section: further down, a bullet is prose. */
function fieldNames(map: PlanMap, owner: Entry, line: number): Suggestion[] {
  const texts = map.pages.get(owner.file)?.texts ?? [];
  const given = new Set<FieldName>();
  for (let at = (owner.line ?? 0) + 1; at <= texts.length; at++) {
    if (at === line || !texts[at - 1]?.trim()) continue;
    const field = map.fieldAt(owner.file, at);
    if (field) given.add(field.name);
    else if (at < line) return [];
    else break;
  }
  const names = owner.kind === "phase" ? ["requires" as const] : (Object.keys(VALUES) as FieldName[]);
  return names.filter((name) => !given.has(name)).map((text) => ({ kind: "field", text }));
}

function candidates(map: PlanMap, owner: Entry, field: FieldName): Entry[] {
  const phase = owner.kind === "task" ? owner.task.phase : Number(owner.id);
  if (field === "covers") {
    const covered = new Set(map.loaded.plan.tasks.flatMap((task) => task.covers));
    return map.entries
      .filter(({ kind }) => kind === "requirement")
      .sort((one, other) => Number(covered.has(one.id)) - Number(covered.has(other.id)));
  }
  if (field === "with")
    return map.entries.filter((entry) => entry.kind === "task" && entry.task.phase === phase);
  if (field !== "requires") return [];
  const phases = map.entries.filter((entry) => entry.kind === "phase" && entry.phase.id !== phase);
  return [...tasksAround(map, owner), ...phases];
}

/** Those before it, nearest first, then those after it. One that waits for it would make a circle. */
function tasksAround(map: PlanMap, owner: Entry): Entry[] {
  if (owner.kind !== "task") return [];
  const tasks = map.entries.filter(({ kind }) => kind === "task");
  const waiting = map.isOurs ? dependants(map.loaded.plan.tasks, owner.id) : new Set();
  const at = tasks.indexOf(owner);
  return [...tasks.slice(0, at).reverse(), ...tasks.slice(at + 1)].filter(({ id }) => !waiting.has(id));
}

function dependants(tasks: Task[], id: string): Set<string> {
  const next = new Map<string, string[]>(tasks.map((task) => [task.id, []]));
  for (const task of tasks)
    for (const each of task.requires) if (each.gate !== "phase") next.get(each.id)?.push(task.id);
  const found = new Set([id]);
  for (const each of found) for (const waiting of next.get(each) ?? []) found.add(waiting);
  return found;
}
