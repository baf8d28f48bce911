// Reads a command line as far as the policy needs to.
import fs from "node:fs";
import picomatch from "picomatch";
import { type ParseEntry, parse } from "shell-quote";
import { resolveLinks } from "./confinement.ts";

/** One simple command. */
export interface Part {
  words: ParseEntry[];
  /** The files that its output is sent to, and its input is taken from. */
  writes: ParseEntry[];
  reads: ParseEntry[];
}

export interface Line {
  parts: Part[];
  /** False if the shell may do more than run the parts as written. They are then a guess. */
  exact: boolean;
  /** True if each `cd` has taken effect for all that follows it, as it has before `&&` and outside a pipe. */
  chained: boolean;
}

/** Stands for what a variable or a substitution would give. */
export const UNKNOWN = "\u0000";
const SEPARATORS = new Set(["&&", "||", ";", "|"]);
const REDIRECTIONS = new Map<string, "writes" | "reads">([
  [">", "writes"],
  [">>", "writes"],
  ["<", "reads"],
]);
/** Redirections that write no file. */
const HARMLESS_REDIRECTIONS = /(?<![ \t])[ \t]+(?:2>&1|1?>&2|[12]?>[ \t]?\/dev\/null)(?=$|[ \t\n;|&])/g;

/** Other ways to write `>`. Shells disagree on them, so they are read only to refuse a target. */
const LOOSE_WRITES = /&>>?|>\||>&(?![\s\d-]*(?:$|[\s;|&]))/g;

const QUOTED = String.raw`'[^']*'|"(?:\\.|[^"\\])*"|\\.`;
const QUOTED_OR_BREAK = new RegExp(String.raw`${QUOTED}|\n`, "gs");
const COMMENT = String.raw`(?<comment>(?<=^|(?<!\\)[ \t\n])#[^\n]*)`;
const bodyUpTo = (end: string): string => String.raw`(?:(?!\k<${end}>(?:\n|$))[^\n]*\n)*`;
const HERE_DOCUMENT = String.raw`(?<!<)<< ?(?<quote>['"]?)(?<end>\w+)\k<quote>(?<rest>(?: [\w ./>|&-]*)?)\n(?<body>${bodyUpTo("end")})\k<end>(?=\n|$)`;
/** How agents write a commit message of several lines. */
const MESSAGE = String.raw`(?<message>-m "\$\(cat <<'(?<last>\w+)'\n${bodyUpTo("last")}\k<last>\n\s*\)")`;
const TEXT = new RegExp([MESSAGE, QUOTED, COMMENT, HERE_DOCUMENT].join("|"), "gs");
/** What they mean outside quotes, where the parser would read a space. */
const LINE_BREAKS = new Map([
  ["\n", " ; "],
  ["\\\n", ""],
]);

/** Drops comments and the here-documents in which nothing is expanded: they are text, whatever they speak of. */
function withoutText(line: string): string {
  return line.replace(TEXT, (found: string, ...more) => {
    const { message, comment, quote, rest = "", body } = more.at(-1) as Record<string, string | undefined>;
    if (message) return "-m message";
    if (comment) return "";
    return body !== undefined && (quote || !/[$`\\]/.test(body)) ? ` ${rest}` : found;
  });
}

export function readLine(written: string): Line {
  // An exit status is a number.
  const line = withoutText(written).replace(/(?<![\\$])\$\?/g, "0");
  const active = line.replace(QUOTED_OR_BREAK, (found) => (found.startsWith("'") ? "''" : found));
  // The parser reads a backtick as a letter, and shells disagree on $'\…'.
  let exact = !/`|<</.test(active) && !/[\r\v\f]/.test(written) && !/\$'.*\\/s.test(line);
  if (active.search(LOOSE_WRITES) >= 0) exact = false;
  // Windows shells expand and escape differently from the one that the parser knows.
  if (process.platform === "win32" && /[%^\\'@\n#]/.test(written)) exact = false;
  // Where any other here-document ends is not known.
  const text = (exact ? line : line.replace(/(<<[^\n]*)[\s\S]*/, "$1").replace(LOOSE_WRITES, ">"))
    .replace(HARMLESS_REDIRECTIONS, " ")
    .replace(QUOTED_OR_BREAK, (found) => LINE_BREAKS.get(found) ?? found);
  let entries: ParseEntry[];
  try {
    entries = parse(text, (name) => {
      exact = false;
      // Known well enough to refuse a write there.
      return name === "HOME" ? "~" : UNKNOWN;
    });
  } catch {
    return { parts: [], exact: false, chained: false };
  }

  let part: Part = { words: [], writes: [], reads: [] };
  const parts = [part];
  let chained = true;
  let piped = false;
  let into: keyof Part = "words";
  for (const entry of entries) {
    const operator = typeof entry === "string" ? "glob" : "op" in entry ? entry.op : "#";
    if (operator === "glob") {
      if (piped && entry === "cd") chained = false;
      part[into].push(entry);
      into = "words";
      continue;
    }
    if (into !== "words") exact = false;
    into = REDIRECTIONS.get(operator) ?? "words";
    if (into !== "words") continue;
    if (!SEPARATORS.has(operator)) exact = false;
    if (operator !== "&&" && (operator !== "|" || part.words[0] === "cd")) chained = false;
    piped = operator === "|";
    part = { words: [], writes: [], reads: [] };
    parts.push(part);
  }
  return { parts: parts.filter((each) => Object.values(each).flat().length > 0), exact, chained };
}

export function textOf(entry: ParseEntry): string {
  return typeof entry === "string" ? entry : "pattern" in entry ? entry.pattern : "";
}

/** A word with the files that it may stand for, since one may be a link or look like an option. */
export function expand(entry: ParseEntry, from: string): string[] {
  const word = textOf(entry);
  if (/\{.*(,|\.\.).*\}|^~[^/]/.test(word)) return [UNKNOWN];
  // The parser does not take `[a-z]` for a glob, nor say whether it was quoted.
  if (typeof entry === "string" && !word.includes("[")) return [word];
  const folder = word.slice(0, word.lastIndexOf("/") + 1);
  const name = word.slice(folder.length);
  if (/[*?[]/.test(folder)) return [UNKNOWN];
  try {
    const matches = picomatch(name, { posix: true, nobrace: true, noextglob: true, nonegate: true });
    const names = ["..", ...fs.readdirSync(resolveLinks(from, folder) ?? from)];
    const dotted = (each: string): boolean => each === ".." && name.startsWith(".");
    return [word, ...names.filter((each) => matches(each) || dotted(each)).map((each) => folder + each)];
  } catch {
    return [word];
  }
}

/** Any word may be a path, and so may an option's value: `--out=../x` or `-o../x`. */
export function pathIn(word: string): string {
  if (/^-[a-zA-Z](\.\.|~|\/.)/.test(word)) return word.slice(2);
  return word.startsWith("-") ? word.slice(word.indexOf("=") + 1) : word;
}
