import type { Dependency, Level, Size } from "../../core/plan.ts";
import { spans } from "../markdown.ts";
import { fromEntities } from "./literal.ts";

// Each reader here answers undefined for a value that it does not understand.

const NOTHING = /^(?:none|nothing|no|n\/a|[-–—]|\[\]|无|無|没有)?$/i;
const UNDECIDED = /^(?:tbd|tba|todo|to be (?:decided|determined)|unknown|none|n\/a|\?+|待定)$/i;
const DEPENDENCY =
  /^(?:(phases?|阶段|階段) ?|(?:tasks?|任务) ?#?(?=\d|T\d)|#)?((?:[a-z]{1,8}-?)?\d[\w.-]{0,80}?)(?: ?\( ?(accepted|checkpoint(?:ed)?|phase) ?\))?$/i;
const NAMED = /^(\S+?)(?: ?\( ?(accepted|checkpoint(?:ed)?) ?\))?$/i;

function plain(value: string): string {
  const text = value
    .normalize("NFKC")
    .replace(/[`*"']/g, "")
    .replace(/\s+/g, " ");
  return text.trim().replace(/[.。]$/, "");
}

export function isNothing(value: string): boolean {
  return value.length < 20 && NOTHING.test(plain(value));
}

function entries(value: string): string[] {
  if (isNothing(value)) return [];
  return plain(value.replaceAll("\n", ","))
    .replace(/^\[(.*)\]$/, "$1")
    .split(/[,、和]|(?<!&#\d{1,7});|&(?!#\d)| and /i)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

export function readNames(value: string): string[] | undefined {
  const names = entries(value).flatMap((entry) => entry.replace(/ ?\([^()]*\)$/, "").split(/(?<=\d) /));
  // Several words are a sentence, which the agent should get as it is.
  return names.some((name) => name.includes(" ")) ? undefined : [...new Set(names.map(fromEntities))];
}

/** A word that does not look like an id counts as one if it is among `tasks`, which are in lower case. */
export function readDependencies(value: string, tasks: ReadonlySet<string>): Dependency[] | undefined {
  const found = new Map<string, Dependency>();
  let phases = false;
  // "1.1 1.2" is a list too, but "phase 1" is one entry.
  for (const entry of entries(value).flatMap((each) => each.split(/(?<=[\d)]) (?!\()/))) {
    const [, word, id, gate = "accepted"] = DEPENDENCY.exec(entry) ?? named(entry, tasks);
    if (!id) return undefined;
    phases ||= word?.toLowerCase() === "phases";
    const whole = /^\d+$/.test(id);
    const phase = word !== undefined || /phase/i.test(gate) || (phases && whole);
    if (phase && (!whole || /check/i.test(gate))) return undefined;
    const dependency: Dependency = phase
      ? { id: String(Number(id)), gate: "phase" }
      : { id, gate: /check/i.test(gate) ? "checkpoint" : "accepted" };
    found.set(`${dependency.id} ${dependency.gate}`, dependency);
  }
  return [...found.values()];
}

/** In the shape of a match of `DEPENDENCY`. */
function named(entry: string, tasks: ReadonlySet<string>): (string | undefined)[] {
  const [, written = "", gate] = NAMED.exec(entry) ?? [];
  const id = fromEntities(written);
  return id !== written || tasks.has(id.toLowerCase()) ? [entry, undefined, id, gate] : [];
}

export function readFiles(value: string): string[] | undefined {
  if (isNothing(value) || UNDECIDED.test(firstWord(value))) return [];
  const files: string[] = [];
  const parts = spans(value.replaceAll("\n", ", "));
  const quoted = parts.some((part) => part.code);
  for (const { code, text } of parts) {
    if (code) {
      for (const path of text.split(", ")) files.push(path);
      continue;
    }
    const bare = text.replace(/^\[([^\]]*)\]$/, "$1").replace(/\[[^[\]]*\]\(([^()]*)\)/g, "$1");
    // A remark such as "(new)" is no path, but the braces of a glob hold commas.
    const words =
      bare
        .replace(/(?<=^|\s)\([^()]*\)(?!\/)|（[^（）]*）/g, " ")
        .match(/(?:\{[^{}\s]*\}|[^\s,，、;；"])+/g) ?? [];
    const paths = words.filter((word) => /[/\\*]|\.\w|file$|^[A-Z]{4,}$/.test(word));
    const listed = !/[^\s,，、;；]\s+(?!and\s)[^\s,，、;；(（]/.test(bare.replace(/\sand\s/g, ","));
    const others = words.filter((word) => word !== "and");
    if (!quoted && !listed && paths.length < others.length) return undefined;
    for (const path of quoted ? paths : others) files.push(path.replace(/(?<=\w)[.。]$/, ""));
  }
  return [
    ...new Set(
      files
        .filter((path) => !UNDECIDED.test(path))
        .map(normalPath)
        .map(fromEntities)
        .filter(Boolean),
    ),
  ];
}

function normalPath(written: string): string {
  const path = written.trim().replaceAll("\\", "/");
  const kept: string[] = [];
  for (const part of path.split("/")) {
    if (part === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (part && part !== ".") kept.push(part);
  }
  if (path.startsWith("/")) return `/${kept.join("/")}`;
  return kept.length === 0 ? path && "**" : kept.join("/") + (path.endsWith("/") ? "/" : "");
}

/** The value without a remark after it, as in "L2 (touches login)". */
function firstWord(value: string): string {
  return (plain(value).split(/ ?\(| [-–—] /)[0] ?? "").toLowerCase();
}

export function readLevel(value: string): Level | undefined {
  const digit = /^l? ?([0-3])$/.exec(firstWord(value))?.[1];
  return digit === undefined ? undefined : (`L${digit}` as Level);
}

export function readSize(value: string): Size | undefined {
  const word = firstWord(value);
  if (/^(s|small|小)$/.test(word)) return "S";
  if (/^(m|medium|中)$/.test(word)) return "M";
  return /^(l|large|大)$/.test(word) ? "L" : undefined;
}

export function readYesOrNo(value: string): boolean | undefined {
  const word = firstWord(value);
  if (/^(yes|y|true|x|是|✓|✅)$/.test(word)) return true;
  return /^(no|n|false|否)$/.test(word) ? false : undefined;
}
