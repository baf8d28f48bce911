import { oneLine, printable } from "../../core/text.ts";
import { fitted, padded, widest, widthOf, wrapped } from "./width.ts";

const NARROWEST = 16;

/** The columns that are left of the window. A pipe has no edge, so its lines stay whole for `grep`. */
export function room(taken = 0): number {
  return process.stdout.isTTY
    ? Math.max(process.stdout.columns - taken, NARROWEST)
    : Number.POSITIVE_INFINITY;
}

/** Untrusted text of several lines, made printable and indented. A carriage return ends a line. */
export function block(text: string, indent = "  "): string[] {
  const trimmed = printable(text.replace(/\r+\n?/g, "\n")).trimEnd();
  return trimmed ? trimmed.split("\n").map((line) => (line ? `${indent}${line}` : "")) : [];
}

/** A block that is wrapped at the window's edge. */
export function prose(text: string, indent = "  "): string[] {
  return block(text, "")
    .flatMap((line) => wrapped(line, room(indent.length)))
    .map((line) => (line ? `${indent}${line}` : ""));
}

/** Prose that hangs from a lead, which may be coloured and takes `width` columns. */
export function hanging(lead: string, width: number, text: string): string[] {
  const [first = "", ...rest] = prose(text, " ".repeat(width));
  return [`${lead}${first.trimStart()}`, ...rest];
}

/** Untrusted text on one line and at its full length: a path or a sentence is no use cut short. */
export function whole(text: string): string {
  return oneLine(text.replaceAll("\r", " "), Number.POSITIVE_INFINITY);
}

/** Untrusted text on one line of at most `width` columns. */
export function cut(text: string, width: number): string {
  return fitted(whole(text), width);
}

/** A title and its note within `width` columns. The note moves to the next line rather than squeeze the title out. */
export function titleAndNote(title: string, note: string, width: number): [string, string, ...string[]] {
  const beside = width - widthOf(note) - 2;
  const shown = cut(title, Math.min(80, width));
  if (widthOf(shown) <= beside || beside >= 30) return [fitted(shown, beside), note];
  return [shown, "", ...(note ? wrapped(note, width) : [])];
}

/** Rows of plain cells as aligned lines. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? "")));
  return rows.map((row) =>
    row
      .map((cell, column) => padded(cell, widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** Names with their values beside them. Those without a value are left out. */
export function facts(rows: readonly [name: string, value: string | null | undefined][]): string[] {
  const given = rows.filter(([, value]) => value);
  const width = widest(given.map(([name]) => name)) + 4;
  return given.flatMap(([name, value]) => hanging(padded(`  ${name}`, width), width, value ?? ""));
}

/** Groups of lines with a blank line between them. Empty groups leave no gap. */
export function paragraphs(...groups: (readonly string[])[]): string[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, index) => (index ? ["", ...group] : group));
}
