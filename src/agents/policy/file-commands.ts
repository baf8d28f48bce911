// Commands that do no more than read or change the files that they name.
import fs from "node:fs";
import path from "node:path";
import { resolveLinks } from "./confinement.ts";
import { type Place, strictest, type Verdict } from "./place.ts";
import { pathIn } from "./shell-line.ts";

/**
 * Programs that only read, each with the options that would make it write, run another program,
 * follow links or take its paths from a file. Long options may be abbreviated, so prefixes count.
 */
const READERS = new Map<string, RegExp | undefined>([
  ...[
    "cat",
    "head",
    "tail",
    "pwd",
    "echo",
    "true",
    "stat",
    "nl",
    "cut",
    "tr",
    "basename",
    "dirname",
    "cmp",
    "test",
    "[",
    "which",
    "sleep",
    "false",
  ].map((name) => [name, undefined] as const),
  ["ls", /^-[^-]*L|^--der/],
  ["printf", /^-v/],
  ["diff", /^-[^-]*[rX]|^--(rec|exclude-)/],
  ["du", /^-[^-]*[LX]|^--(der|fil|exclude-)/],
  ["tree", /^-[^-]*[loR]|^--from/],
  ["uniq", /^[^-]|^--?$/],
  ["jq", /^-[^-]*[fL]|^--(from|run)|\b(env|ENV|import|include)\b/],
  ["wc", /^--f/],
  ["grep", /^-[^-]*[RSf]|^--(der|file(=|$))/],
  ["rg", /^-[^-]*[Lzf]|^--(pre|follow|search-zip|hostname-bin|file(=|$))/],
  ["sort", /^-[^-]*[oT]|^--(o|co|t|fil)/],
  ["find", /^-(exec|ok|delete|fprint|fls|follow|files0|L$)/],
]);
const GIT_READERS = new Set([
  "status",
  "diff",
  "log",
  "show",
  "blame",
  "grep",
  "ls-files",
  "rev-parse",
  "ls-tree",
  "rev-list",
  "merge-base",
  "check-ignore",
  "describe",
]);
const GIT_OPTIONS_THAT_ACT = /^-[^-]*[Of]|^--(ou|op|ext-|textc|no-ind)/;
const GIT_LISTS = /^(branch( (-a|-v+|--show-current|--list))*|tag( -l| --list)?|stash list)$/;
/** They change the slot's files, or git state that is thrown away after the step. */
const GIT_CHANGES = /^(add|commit|mv|rm|restore|checkout( HEAD)? --)( |$)/;
/** Programs that change their operands, each with the options that take no value. */
const CHANGERS = new Map([
  ["mkdir", /^-[pv]+$/],
  ["rmdir", /^-[pv]+$/],
  ["touch", /^-[acm]+$/],
  ["rm", /^-[rRfvd]+$/],
  ["mv", /^-[fnv]+$/],
  ["cp", /^-[rRafnpv]+$/],
  ["tee", /^-a$/],
  ["chmod", /^-R$/],
]);
/** One substitution, without the flags that write a file or run a command. */
const SUBSTITUTION = /^s([/|#,])(?:(?:(?!\1)[^\\]|\\.)*\1){2}[gI]*$/;

const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[]|\\.)*/)`;
const SED_RANGE = `${SED_ADDRESS}(?:,${SED_ADDRESS})?`;
const SED_PRINTS = new RegExp(`^${SED_RANGE}p(?:; ?${SED_RANGE}p)*$`);
const SED_DELETES = new RegExp(`^${SED_RANGE}d$`);
const VERSION =
  /^((node|npm|pnpm|yarn|bun|deno|python3?|pip3?|uv|cargo|rustc|ruby|php|java|dotnet|git|make) --version|(node|npm) -v|go version|java -version)$/;
/** What is named after these is left out of a search, and not read. */
const EXCLUSION = /^--exclude(-dir)?=/;

/** Undefined for any other command. */
export function judgeFileCommand(
  program: string,
  words: string[],
  from: string,
  place: Place,
): Verdict | undefined {
  if (VERSION.test([program, ...words].join(" "))) return "allow";
  const isPattern = (word: string, at: number): boolean =>
    (program === "grep" && EXCLUSION.test(word)) ||
    (program === "find" && /^-(path|name)$/.test(words[at - 1] ?? ""));
  const reading = (): Verdict =>
    strictest(
      words.map((word, at) => (isPattern(word, at) ? "allow" : judgeRead(pathIn(word), from, place))),
    );
  const editing = (files: string[]): Verdict => strictest(files.map((file) => place.editing(file, from)));
  if (usesOnlyReadingOptions(program, words)) return reading();
  if (program === "git" && GIT_CHANGES.test(words.join(" "))) return strictest([place.writing, reading()]);

  const isOption = (word: string): boolean => word.startsWith("-");
  if (program === "sed" && words[0] === "-i") {
    // BSD's wants an empty suffix.
    const [script = "", ...files] = words.slice(words[1] === "" || words[1] === "-e" ? 2 : 1);
    return (SUBSTITUTION.test(script) || SED_DELETES.test(script)) && !files.some(isOption)
      ? editing(files)
      : strictest([place.writing, "ask"]);
  }
  const plainOption = CHANGERS.get(program);
  if (!plainOption) return undefined;
  if (words.some((word) => isOption(word) && !plainOption.test(word)))
    return strictest([place.writing, "ask"]);
  const operands = words.filter((word) => !isOption(word));
  if (program === "cp") {
    // Copying into a folder writes through a link of the same name that is there.
    const target = operands.at(-1) ?? ".";
    const copies = operands.slice(0, -1).map((file) => `${target}/${path.basename(file)}`);
    return strictest([editing([target, ...copies]), reading()]);
  }
  // The slot as a whole includes its .git.
  const sources = program === "mv" ? operands.slice(0, -1) : operands;
  const takesSlot = sources.some((file) => resolveLinks(from, file) === place.slot);
  return strictest([editing(operands), takesSlot ? "ask" : "allow"]);
}

/** A word that names nothing, like /api/users, is text. */
function judgeRead(word: string, from: string, place: Place): Verdict {
  const file = resolveLinks(from, word);
  if (file === undefined || word.startsWith("~")) return "ask";
  return fs.existsSync(file) ? place.reading(word, from) : "allow";
}

function usesOnlyReadingOptions(program: string, words: string[]): boolean {
  if (program === "git") {
    const [verb = "", ...rest] = words[0] === "--no-pager" ? words.slice(1) : words;
    if (GIT_LISTS.test([verb, ...rest].join(" "))) return true;
    return GIT_READERS.has(verb) && !rest.some((word) => GIT_OPTIONS_THAT_ACT.test(word));
  }
  if (program === "sed") {
    const [option, script = "", ...files] = words;
    return option === "-n" && SED_PRINTS.test(script) && !files.some((file) => file.startsWith("-"));
  }
  return READERS.has(program) && !words.some((word) => READERS.get(program)?.test(word));
}
