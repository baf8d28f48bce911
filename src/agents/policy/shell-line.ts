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
const HARMLESS_REDIRECTIONS = /[ \t]+(?:2>&1|[12]?>[ \t]?\/dev\/null)(?=$|[ \t\n;|&])/g;

const QUOTED_OR_BREAK = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|\n/gs;
/** What they mean outside quotes, where the parser would read a space. */
const LINE_BREAKS = new Map([
  ["\n", " ; "],
  ["\\\n", ""],
]);

export function readLine(line: string): Line {
  // The parser reads a backtick as a letter, and shells disagree on $'\…'.
  let exact = !/[`\r\v\f]|\$'.*\\|<</s.test(line);
  // Windows shells expand and escape differently from the one that the parser knows.
  if (process.platform === "win32" && /[%^\\'@\n]/.test(line)) exact = false;
  // The body of a here-document is text, whatever commands it speaks of.
  const text = line
    .replace(/(<<.*)\n[\s\S]*/, "$1")
    .replace(HARMLESS_REDIRECTIONS, " ")
    .replace(QUOTED_OR_BREAK, (found) => LINE_BREAKS.get(found) ?? found);
  let entries: ParseEntry[];
  try {
    entries = parse(text, () => {
      exact = false;
      return UNKNOWN;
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

/** Any word may be a path, and so may an option's value. */
export function pathIn(word: string): string {
  return word.startsWith("-") ? word.slice(word.indexOf("=") + 1) : word;
}
