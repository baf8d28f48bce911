import type { Entry } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { block } from "./layout.ts";

const MARKS: Record<Entry["tone"], string> = {
  info: color.dim("·"),
  good: color.green("✓"),
  warning: color.yellow("!"),
  bad: color.red("✗"),
};

/** Local time, as `14:05:09`. */
export function clock(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

/** The local date, as `2026-03-01`. */
export function day(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function entryLines(entry: Entry): string[] {
  const [first = "", ...rest] = block(entry.text, " ".repeat(11));
  return [`${color.dim(clock(entry.at))} ${MARKS[entry.tone]} ${first.trimStart()}`, ...rest];
}

/** A history, with the date wherever it changes. */
export function historyLines(entries: readonly Entry[]): string[] {
  const days = entries.map((entry) => day(entry.at));
  return entries.flatMap((entry, index) => [
    ...(days[index] === days[index - 1] ? [] : [color.bold(days[index])]),
    ...entryLines(entry),
  ]);
}
