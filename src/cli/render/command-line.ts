import { printable } from "../../core/text.ts";
import type { Context } from "../context.ts";

/** Spells a command that acts on one run, ready to paste into a shell. */
export type CommandLine = (...words: string[]) => string;

function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=@+-]+$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

export function spell({ directory }: Context, words: string[]): string {
  const folder = directory === undefined ? [] : ["-C", directory];
  return printable(["stepwell", ...folder, ...words].map(quoted).join(" "));
}

/** The run is always named, because another may be the latest by the time the command is used. */
export function commandLineFor(context: Context, run: string): CommandLine {
  return (...words) => spell(context, [...words, "--run", run]);
}
