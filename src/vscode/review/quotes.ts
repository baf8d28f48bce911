// The lines that a comment is about go with it: their numbers mean little once the file has changed.
import { clip } from "../../core/text.ts";
import type { Draft } from "./notes.ts";

const MOST_LINES = 12;
const QUOTE = /\n\n(?:>.*\n)*>.*$/;

function quoted(lines: string[]): string {
  if (lines.every((line) => !line.trim())) return "";
  const kept = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES), "…"] : lines;
  return kept.map((line) => `> ${clip(line, 200)}`.trimEnd()).join("\n");
}

/** For an agent, so in English. */
export function textToSend({ text, quote, answers, on }: Draft): string {
  const old = typeof on === "object" && on.side !== "new" && "This is about the text before the change.";
  return [text, answers && `This answers the reviewer's finding: ${answers}`, old, quoted(quote)]
    .filter(Boolean)
    .join("\n\n");
}

export function withoutQuote(sent: string): string {
  return sent.replace(QUOTE, "");
}

/** `name` gives a file as the planner knows it. */
export function revisionRequest(drafts: Draft[], name: (file: string) => string): string {
  const comments = drafts.map(({ on, text, quote }) =>
    [`In ${name(String(on))}:`, quoted(quote), text].filter(Boolean).join("\n"),
  );
  return comments.join("\n\n");
}

/** Where the quoted lines are in a text that may have been edited: their nearest copy, if any is left. */
export function findQuote(
  lines: string[],
  { line, quote }: Pick<Draft, "line" | "quote">,
): number | undefined {
  let best: number | undefined;
  for (let at = 1; at <= lines.length; at++) {
    if (!quote.every((text, index) => lines[at - 1 + index] === text)) continue;
    if (best === undefined || Math.abs(at - line) < Math.abs(best - line)) best = at;
  }
  return best;
}
