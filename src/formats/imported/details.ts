// What the formats that are written by a tool have in common.
import type { Document, Line } from "../markdown.ts";
import { type Draft, type Item, itemsOf } from "./draft.ts";
import { labelOf } from "./label.ts";
import { namedPaths } from "./paths.ts";

const LONGEST_SMALL = 300;

export function boxesOf(documents: readonly Document[]): Line[] {
  return documents.flatMap(({ lines }) =>
    lines.filter((line) => line.kind === "item" && line.mark !== undefined),
  );
}

export function hasBoxWithId(documents: readonly Document[], id: RegExp): boolean {
  return boxesOf(documents).some((line) => id.test(labelOf(line).id));
}

export function hasHeading(documents: readonly Document[], text: RegExp): boolean {
  return documents.some(({ lines }) => lines.some((line) => line.kind === "heading" && text.test(line.text)));
}

/** Adds each item's files and size. A step that one short line describes is small. */
export function addDetails(draft: Draft, detailOf: (item: Item) => string = (item) => item.text): Draft {
  for (const item of itemsOf(draft)) {
    const small = !detailOf(item) && item.title.length <= LONGEST_SMALL;
    item.fields = { files: namedPaths(item.title, item.text), size: small ? "S" : "M" };
  }
  return draft;
}
