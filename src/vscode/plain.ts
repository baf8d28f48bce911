import { oneLine, printable } from "../core/text.ts";

const WORD_JOINER = "\u2060";

/**
 * One line for a label, a notification or a prompt. The editor turns `$(name)` into an icon and
 * `[text](command:…)` into a link, and no escape works in all those places, so an invisible
 * character breaks both patterns.
 */
export function plain(text: string, length = 200): string {
  return oneLine(text, length).replace(/([$\]])\(/g, `$1${WORD_JOINER}(`);
}

/** Markdown that renders as exactly this text, line for line. */
export function plainMarkdown(text: string): string {
  return printable(text)
    .trim()
    .split("\n")
    .map((line) => line.trim().replace(/[!-/:-@[-`{-~]/g, "\\$&"))
    .join("  \n");
}
