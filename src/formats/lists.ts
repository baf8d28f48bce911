import { PLAN_LIMITS, Refusal } from "./limits.ts";
import { type Document, type Line, placeOf } from "./markdown.ts";

/** A list item with all that is indented under it, or any other line by itself. */
export interface Block {
  line: Line;
  children: Block[];
}

/** Nests by indentation, as a reader's eye does. One stray space does not make a sub-item. */
export function nest(document: Document, lines: readonly Line[]): Block[] {
  const top: Block[] = [];
  const open: Block[] = [];
  let previous: Line | undefined;
  for (const line of lines) {
    const continues =
      line.kind === "blank" ||
      (line.kind === "code" && previous?.kind === "code") ||
      (line.kind === "text" && (previous?.kind === "item" || previous?.kind === "text"));
    if (!continues) while (line.indent < (open.at(-1)?.line.indent ?? -2) + 2) open.pop();
    const block: Block = { line, children: [] };
    (open.at(-1)?.children ?? top).push(block);
    if (line.kind === "item" && open.push(block) > PLAN_LIMITS.nesting) {
      const message = `This list is nested more than ${PLAN_LIMITS.nesting} deep, which is the limit. Flatten it.`;
      throw new Refusal(message, placeOf(document, line));
    }
    previous = line;
  }
  return top;
}

export function flatten(blocks: readonly Block[]): Line[] {
  return blocks.flatMap((block) => [block.line, ...flatten(block.children)]);
}
