import type { Entry } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { hanging } from "./layout.ts";

export const TONE_MARKS: Record<Entry["tone"], string> = {
  info: color.dim("·"),
  good: color.green("✓"),
  warning: color.yellow("!"),
  bad: color.red("✗"),
};

/** The columns of an entry's time and mark. */
export const ENTRY_LEAD = 11;

/** Local time, as `14:05:09`. */
export function clock(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

/** The local date, as `2026-03-01`. */
export function day(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function entryLead({ at, tone }: Entry): string {
  return `${color.dim(clock(at))} ${TONE_MARKS[tone]} `;
}

export function entryLines(entry: Entry): string[] {
  return hanging(entryLead(entry), ENTRY_LEAD, entry.text);
}

/** A history, with the date wherever it changes. */
export function historyLines(entries: readonly Entry[]): string[] {
  const days = entries.map((entry) => day(entry.at));
  return entries.flatMap((entry, index) => [
    ...(days[index] === days[index - 1] ? [] : [color.bold(days[index])]),
    ...entryLines(entry),
  ]);
}
