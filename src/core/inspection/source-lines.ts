/** Just enough reading of source code, in any common language, to say what a change did and where. */
import type { FileChange } from "../changes.ts";

export interface SourceLine {
  /** From 0. */
  index: number;
  /** With comments blanked. */
  text: string;
  /** With strings blanked too, to quote marks. Columns are as in the file. */
  code: string;
  /** The less indented line that opens the block it is in. */
  parent?: SourceLine;
}

const QUOTED = String.raw`\\.|"(?:[^"\\\n]|\\\r?[^\r])*"|'(?:[^'\\\n]|\\\r?[^\r])*'`;
const SLASH_SYNTAX = new RegExp(
  String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?"""|\x60(?:[^\x60\\]|\\[^])*\x60|${QUOTED}`,
  "g",
);
const HASH_SYNTAX = new RegExp(
  String.raw`#.*|"""(?:[^\\]|\\[^])*?"""|'''(?:[^\\]|\\[^])*?'''|${QUOTED}`,
  "g",
);
const HASH_LANGUAGE = /\.(?:py|rb|exs?|pl|sh|bash|bats|ps1)$/;

/** The lines that hold something other than comments. */
export function sourceLines(path: string, source: string): SourceLine[] {
  const syntax = HASH_LANGUAGE.test(path) ? HASH_SYNTAX : SLASH_SYNTAX;
  const blanked = (blankString: (token: string) => string): string[] =>
    source
      .replace(syntax, (token, at: number) =>
        isComment(token, source, at) ? token.replace(/./g, " ") : blankString(token),
      )
      .split(/\r?\n/);
  const texts = blanked((token) => token);
  const codes = blanked((token) => token.replace(/./g, '"'));

  const lines: SourceLine[] = [];
  const open: SourceLine[] = [];
  for (const [index, text] of texts.entries()) {
    if (text.trim() === "") continue;
    const code = codes[index] ?? "";
    // The rest of a string, a signature or a block belongs to the line that began it, however it is indented.
    const continues = /^"|^\s*[)\]}{]/.test(code);
    const depth = code.startsWith('"') ? Number.POSITIVE_INFINITY : indentOf(code) + (continues ? 1 : 0);
    while (open.length > 0 && indentOf(open.at(-1)?.code ?? "") >= depth) open.pop();
    const line: SourceLine = { index, text, code, parent: open.at(-1) };
    lines.push(line);
    if (!continues) open.push(line);
  }
  return lines;
}

/** A line and the lines that enclose it, innermost first. */
export function withParents(line: SourceLine): SourceLine[] {
  const chain: SourceLine[] = [];
  for (let at: SourceLine | undefined = line; at; at = at.parent) chain.push(at);
  return chain;
}

/** A file's text before and after. If the whole text was not read, the changed lines stand in for it. */
export function sidesOf(change: FileChange): [before: string, after: string] {
  if (change.before !== undefined || change.after !== undefined)
    return [change.before ?? "", change.after ?? ""];
  return [change.removed.join("\n"), change.added.join("\n")];
}

/** The items with no counterpart in `others`. Each of those is the counterpart of one item only. */
export function unmatched<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const spare = new Map<string, number>();
  for (const key of others.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const left = spare.get(key) ?? 0;
    spare.set(key, left - 1);
    return left <= 0;
  });
}

function indentOf(code: string): number {
  return code.length - code.trimStart().length;
}

function isComment(token: string, source: string, at: number): boolean {
  // Go's build constraints look like comments, and decide whether a file is compiled.
  if (/^[#/]/.test(token)) return !/^\/\/(?:go:build| \+build)/.test(token);
  if (!/^(?:"""|''')/.test(token)) return false;
  // A Python string that stands as a statement is a docstring, or code that was switched off.
  return /(?:^|[^\s([,=\\+]\s*\n)\s*$/.test(source.slice(Math.max(0, at - 200), at));
}
