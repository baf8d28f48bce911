import picocolors from "picocolors";
import { printable } from "../core/text.ts";

// picocolors by itself would also colour a pipe, on Windows and on CI runners.
export const color = picocolors.createColors(process.stdout.isTTY === true && process.stdout.hasColors());

/** Azure Pipelines, GitHub Actions and TeamCity obey these anywhere in a line. */
const BRACKETED_COMMAND = /##(vso|teamcity)?\[/gi;
/** GitHub Actions obeys `::name arguments::` at the start of a line, however far it is indented. */
const COLON_COMMAND = /^([^\S\n]*)(?=::[\w-]+(?: [^\n]*)?::)/gm;

/** A backslash, because a runner may overlook an invisible character, and Markdown drops this one again. */
function withoutRunnerCommands(text: string): string {
  return text.replace(BRACKETED_COMMAND, "##$1\\[").replace(COLON_COMMAND, "$1\\");
}

export function print(lines: string | readonly string[]): void {
  const all = [lines].flat();
  if (all.length > 0) process.stdout.write(`${withoutRunnerCommands(all.join("\n"))}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`stepwell: ${withoutRunnerCommands(printable(message))}\n`);
}

/** Characters that a terminal acts on and that `JSON.stringify` leaves as they are. */
const LEFT_UNESCAPED = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** One value on one line. */
export function printJson(value: object): void {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  print(JSON.stringify(value).replace(LEFT_UNESCAPED, escaped).replace(BRACKETED_COMMAND, "##$1\\u005b"));
}

/** Aborts when a write finds that the reader has gone, as `head` does. */
export function readerGone(): AbortSignal {
  const controller = new AbortController();
  process.stdout.once("error", () => controller.abort());
  return controller.signal;
}
