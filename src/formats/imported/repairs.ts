// Lists that were edited by hand or by an agent, put back into the shape that was meant.
import type { Problem } from "../../core/plan.ts";
import { paragraphs } from "../markdown.ts";
import { type Group, type Item, itemsOf, warning } from "./draft.ts";

/** Puts "1.1" under "1" where it is not indented. "T010.1" is a task added after T010, and stays. */
export function nestByIds(items: readonly Item[]): Item[] {
  const top: Item[] = [];
  const open: Item[] = [];
  for (const item of items) {
    while (open.length > 0 && !item.id.startsWith(`${open.at(-1)?.id}.`)) open.pop();
    (open.at(-1)?.children ?? top).push(item);
    if (/^\d/.test(item.id)) open.push(item);
  }
  return top;
}

/**
 * Leaves out an item that only repeats another, and makes a heading that details a listed task
 * part of that task. `headed` are the items that were headings.
 */
export function withoutRepeats(groups: Group[], headed: ReadonlySet<Item>, problems: Problem[]): Group[] {
  // An opening list whose every item comes again is an index, or was pasted there by mistake.
  const later = new Set(
    itemsOf({ groups: groups.slice(1) }).flatMap((item) => (headed.has(item) ? [] : item.id)),
  );
  const early = new Set(groups[0]?.items.every(({ id }) => later.has(id)) ? groups[0].items : []);
  const first = new Map<string, Item>();
  const gone = new Set<Item>();
  let previous: Item | undefined;
  for (const item of itemsOf({ groups })) {
    const other = item.id ? first.get(item.id) : undefined;
    // Plain numbers often start again under each heading.
    const comparable = other && (/\D/.test(item.id) || other === previous);
    previous = item;
    if (!comparable) first.set(item.id, item);
    else if (headed.has(other) && !headed.has(item)) first.set(item.id, item);
    else if (headed.has(item) && !headed.has(other) && item.children.length === 0) {
      other.text = paragraphs([other.text, item.text]);
      other.after = other.after.concat(item.after);
      other.exact ||= item.exact;
      gone.add(item);
    } else if (isAlike(item, other) && (item.children.length === 0 || other.children.length === 0)) {
      const replaces = other.children.length === 0 && (item.children.length > 0 || early.has(other));
      const [kept, copy] = replaces ? [item, other] : [other, item];
      if (copy.text !== kept.text) kept.text = paragraphs([kept.text, copy.text]);
      first.set(item.id, kept);
      gone.add(copy);
      const message = `This repeats item ${item.id} on line ${kept.line}, so only that one is read. Delete one of them.`;
      problems.push(warning(copy, message));
    }
  }
  if (gone.size === 0) return groups;
  const prune = (items: Item[]): Item[] =>
    items.filter((item) => {
      const parent = item.children.length > 0;
      item.children = prune(item.children);
      return !gone.has(item) && !(parent && item.children.length === 0 && item.marks.length === 0);
    });
  return groups
    .map((group) => ({ ...group, items: prune(group.items) }))
    .filter(({ items }) => items.length > 0);
}

function isAlike(one: Item, other: Item): boolean {
  const [short = "", long = ""] = [one.title, other.title].sort((a, b) => a.length - b.length);
  return short === long || (short.length > 20 && long.startsWith(short));
}
