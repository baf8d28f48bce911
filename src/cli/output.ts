import picocolors from "picocolors";
import { printable } from "../core/text.ts";

// picocolors by itself would also colour a pipe, on Windows and on CI runners.
export const color = picocolors.createColors(process.stdout.isTTY === true && process.stdout.hasColors());

export function print(lines: string | readonly string[]): void {
  if (typeof lines === "string") process.stdout.write(`${lines}\n`);
  else if (lines.length > 0) process.stdout.write(`${lines.join("\n")}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`stepwell: ${printable(message)}\n`);
}

/** Characters that a terminal acts on and that `JSON.stringify` leaves as they are. */
const LEFT_UNESCAPED = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** One value on one line. */
export function printJson(value: object): void {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  print(JSON.stringify(value).replace(LEFT_UNESCAPED, escaped));
}
