import { oneLine, printable } from "../../core/text.ts";

/** Untrusted text of several lines, made printable and indented. */
export function block(text: string, indent = "  "): string[] {
  const trimmed = printable(text).trimEnd();
  return trimmed ? trimmed.split("\n").map((line) => (line ? `${indent}${line}` : "")) : [];
}

/** Untrusted text on one line and at its full length: a path or a sentence is no use cut short. */
export function whole(text: string): string {
  return oneLine(text, Number.POSITIVE_INFINITY);
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, text.length), 0);
}

/** Rows of plain cells as aligned lines. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? "")));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** Groups of lines with a blank line between them. Empty groups leave no gap. */
export function paragraphs(...groups: (readonly string[])[]): string[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group, index) => (index ? ["", ...group] : group));
}
