import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { type ParseEntry, parse } from "shell-quote";
import { isWorkFile, resolveLinks } from "./confinement.ts";

/** What a command is judged against. */
export interface CommandBounds {
  slot: string;
  approved: string[];
  mayRead(resolved: string | undefined): boolean;
}

/**
 * Programs that only read, each with the options that would make it write, run another program,
 * follow links or take its paths from a file. Long options may be abbreviated, so prefixes count.
 */
const READERS = new Map<string, RegExp | undefined>([
  ...["cat", "head", "tail", "pwd", "echo", "true", "stat", "nl", "cut", "tr", "basename", "dirname"].map(
    (name) => [name, undefined] as const,
  ),
  ["ls", /^-[^-]*L|^--der/],
  ["wc", /^--f/],
  ["grep", /^-[^-]*[RSf]|^--(der|file(=|$))/],
  ["rg", /^-[^-]*[Lzf]|^--(pre|follow|search-zip|hostname-bin|file(=|$))/],
  ["sort", /^-[^-]*[oT]|^--(o|co|t|fil)/],
  ["find", /^-(exec|ok|delete|fprint|fls|follow|files0|L$)/],
]);
const GIT_READERS = new Set(["status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse"]);
const GIT_OPTIONS_THAT_ACT = /^-[^-]*[Of]|^--(ou|op|ext-|textc|no-ind)/;
const SEPARATORS = new Set(["&&", "||", ";", "|"]);
/** Redirections that write no file. */
const HARMLESS_REDIRECTIONS = /[ \t]+(?:2>&1|[12]?>[ \t]?\/dev\/null)(?=$|[ \t;|&])/g;

/** Whether each part of a command line is an approved command, or reads the slot and does nothing else. */
export function isPlainCommand(command: string, folder: string, bounds: CommandBounds): boolean {
  const line = command.trim();
  if (bounds.approved.some((each) => each.trim() === line)) return true;
  const parts = partsOf(line);
  if (!parts) return false;
  const approved = new Set(bounds.approved.flatMap((each) => signature(each.trim())));

  // A `cd` in a pipe, or one that fails, leaves the folder as it was, so every folder so far is possible.
  const folders = new Set([folder]);
  return parts.every((part) => {
    if (approved.has(JSON.stringify(part))) return true;
    const [program, target, ...rest] = part;
    if (program !== "cd") return [...folders].every((from) => onlyReads(part, from, bounds));
    if (typeof target !== "string" || /^-|^$|[~{[]/.test(target) || rest.length > 0) return false;
    return [...folders].every((from) =>
      // The shell takes `..` off the path as written, before it follows links.
      [target, path.resolve(from, target)].every((written) => {
        const to = resolveLinks(from, written);
        return to !== undefined && isWorkFile(bounds.slot, to) && folders.add(to).size < 16;
      }),
    );
  });
}

/** The parts of an approved `a && b` may also run one by one, as long as no part changes the folder. */
function signature(command: string): string[] {
  const parts = partsOf(command) ?? [];
  const dependent = command.includes("|") || parts.some(([program]) => program === "cd");
  return dependent ? [] : parts.map((part) => JSON.stringify(part));
}

/** The simple commands of a line, or undefined if the shell would do more than run them as written. */
function partsOf(line: string): ParseEntry[][] | undefined {
  // The parser reads a backtick as a letter and a line break as a space, and shells disagree on $'\…'.
  if (/[`\n\r\v\f]|\$'.*\\/.test(line)) return undefined;
  // Windows shells expand and escape differently from the one that the parser knows.
  if (process.platform === "win32" && /[%^\\'@]/.test(line)) return undefined;
  const parts: ParseEntry[][] = [[]];
  try {
    const entries = parse(line.replace(HARMLESS_REDIRECTIONS, " "), (): never => {
      throw new Error("substitution");
    });
    for (const entry of entries) {
      if (typeof entry === "string" || ("op" in entry && entry.op === "glob")) parts.at(-1)?.push(entry);
      else if ("op" in entry && SEPARATORS.has(entry.op)) parts.push([]);
      else return undefined;
    }
  } catch {
    return undefined;
  }
  return parts.filter((part) => part.length > 0);
}

function onlyReads(part: ParseEntry[], from: string, bounds: CommandBounds): boolean {
  const [program, ...entries] = part;
  const words = entries.flatMap((entry) => expand(entry, from));
  if (typeof program !== "string" || !words.every((word) => word !== undefined)) return false;
  if (!usesOnlyReadingOptions(program, words)) return false;
  // Any word may be a path, and so may an option's value. One that names nothing, like /api/users, is text.
  return words.every((word) => {
    const value = word.startsWith("-") ? word.slice(word.indexOf("=") + 1) : word;
    if (/^~|\{.*(,|\.\.).*\}/.test(value)) return false;
    const file = resolveLinks(from, value);
    return file !== undefined && (bounds.mayRead(file) || !fs.existsSync(file));
  });
}

function usesOnlyReadingOptions(program: string, words: string[]): boolean {
  if (program === "git") {
    const [verb = "", ...rest] = words[0] === "--no-pager" ? words.slice(1) : words;
    return GIT_READERS.has(verb) && !rest.some((word) => GIT_OPTIONS_THAT_ACT.test(word));
  }
  if (program === "sed") {
    const [option, script = "", ...files] = words;
    return option === "-n" && /^\d+(,\d+)?p$/.test(script) && !files.some((file) => file.startsWith("-"));
  }
  return READERS.has(program) && !words.some((word) => READERS.get(program)?.test(word));
}

/** A word with the files that it may stand for, since one may be a link or look like an option. */
function expand(entry: ParseEntry, from: string): (string | undefined)[] {
  // The parser does not take `[a-z]` for a glob, nor say whether it was quoted.
  const word = typeof entry === "string" ? entry : "pattern" in entry ? entry.pattern : "";
  if (typeof entry === "string" && !word.includes("[")) return [word];
  const folder = word.slice(0, word.lastIndexOf("/") + 1);
  const name = word.slice(folder.length);
  if (/[*?[]/.test(folder)) return [undefined];
  try {
    const matches = picomatch(name, { posix: true, nobrace: true, noextglob: true, nonegate: true });
    const names = ["..", ...fs.readdirSync(resolveLinks(from, folder) ?? from)];
    const dotted = (each: string): boolean => each === ".." && name.startsWith(".");
    return [word, ...names.filter((each) => matches(each) || dotted(each)).map((each) => folder + each)];
  } catch {
    return [word];
  }
}
