import { printable } from "../../core/text.ts";
import type { Context } from "../context.ts";
import { color } from "../output.ts";
import { prose, room } from "./layout.ts";
import { padded, widest } from "./width.ts";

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

export type Suggestion = [words: string[], why: string];

/** Commands with what each is for: beside them or, in a narrow window, above them. */
export function commandList(suggestions: Suggestion[], commandLine: CommandLine): string[] {
  return annotated(suggestions.map(([words, why]) => [commandLine(...words), why]));
}

export function annotated(commands: [command: string, why: string][], columns = room()): string[] {
  const width = widest(commands.map(([command]) => command));
  const beside = width + widest(commands.map(([, why]) => why)) + 6 <= columns;
  return commands.flatMap(([command, why]) =>
    beside
      ? [`  ${color.cyan(padded(command, width))}  ${color.dim(`# ${why}`)}`]
      : [...prose(why, "  # ").map(color.dim), `  ${color.cyan(command)}`],
  );
}
