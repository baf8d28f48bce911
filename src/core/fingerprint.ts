import { clip, printable } from "./text.ts";

/** Longer lines are data, such as a minified bundle. Cutting them also bounds what the patterns below cost. */
const LONGEST_LINE = 500;

/** What differs between two runs of the same failure. */
const NOISE: readonly (readonly [RegExp, string])[] = [
  [/\\+(?=[\w.@-])/g, "/"],
  [
    /(?:file:\/\/)?(?:\b[A-Za-z]:)?(?:\/[^/:"'()\s]+(?: [A-Z][^/:"'()\s]*)*)*\/slots(?:\/[^/\s]+)??\/(?:[a-z]+-?)?\d+\b/g,
    "<slot>",
  ],
  [
    /(?:\/private)?(?:\/var\/folders\/[^/]+\/[^/]+\/T|(?<![\w.>])(?:\/var)?\/tmp|\/AppData\/Local\/Temp)\/(?:pytest-of-[^/]+\/)?[^/\s:"')]+/g,
    "<tmp>",
  ],
  [/\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?)/g, "<time>"],
  [/(?<![\w:.])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: ?[AP]M)?|\b1\d{9}(?:\d{3})?\b/g, "<time>"],
  [
    /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{6,}\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b/gi,
    "<id>",
  ],
  [/(localhost|\b\d{1,3}(?:\.\d{1,3}){3}|::1?\]?|\bport:?)[: ]\d{2,5}\b/gi, "$1:<port>"],
  [/\b(pid|process|node|goroutine|worker|seed|duration_ms|gw)([:= ]*)\d[\d.]*/gi, "$1$2N"],
  [/(thread '[^']*') \(\d+\)/g, "$1"],
  // Removed outright: runners print a duration only when a test was slow.
  [/[([]?(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|minutes?)\b[)\]]?|\[ *\d+%\]/g, ""],
  [/([=_⎯─-])\1{2,}/g, "$1$1$1"],
  [/\s+/g, " "],
];

/** Places in a file and in a list of tests, which move when other lines or tests are added. */
const POSITIONS: readonly (readonly [RegExp, string])[] = [
  [/(\.[A-Za-z]\w*):(?:\d+(?::\d+)?|\[\d+,\d+\])|(\.[A-Za-z]\w*)\(\d+,\d+\)/g, "$1$2:N"],
  [/(^| )\d+:\d+(?= (?:error|warning))/g, "$1N"],
  [/\b(line|col(?:umn)?) \d+/gi, "$1 N"],
];
const ORDINAL = /^((?:not )?ok )\d+|^\d+(?=\) )/;

const PASSING =
  /^(?:ok\b|[✓✔√▶○﹣↓]|PASS\b|--- (?:PASS|SKIP)|=== |# Subtest)|\.\.\. (?:ok|skipped|ignored)\b| (?:PASSED|SKIPPED|XFAIL)\b|# (?:TODO|SKIP)\b/;
const QUOTED_CODE = /^(?:at |>? ?\d+ ?[|│]|[|│] )/;
const FAILURE = [
  /^(?:not ok\b|[✖✗✘×✕❌]|● (?!Console)|N\) |E |___ .+ ___$|--- \S+ stdout ---$|panic:|fatal\b)/,
  /\b(?:FAIL|FAILED|FAILURE|ERROR|FATAL)\b|\bpanicked at\b|Segmentation fault|: (?:command )?not found$/,
  /(?:\b[Ee]rror|\wError|Exception)(?::| ?\[|$)|\berror [A-Z]+\d+|\*\*\* .*Error/,
  /\b[Ff]ailed(?:[.!]?$|:| (?:to|with|in)\b)/,
  // Compilers and linters: a place, then a message.
  /^\S+\.\w+:N(?::| -)? (?!warning|note|info)\S|^--> \S+:N|^N error /,
];
const TOTALS =
  /\b\d+ (?:\w+ )?(?:failed|failing|failures?|errors?|problems?|passed)\b|^[#ℹ] fail \d|\b(?:failures|errors|failed)[:=] ?\d/i;
const SOME_FAILED =
  /\b[1-9]\d* (?:\w+ )?(?:failed|failing|failures?|errors?)\b|\b(?:fail |(?:failures|errors|failed)[:=] ?)[1-9]/i;
/** Lines that name one test or one place, though its title or message may read like a total. */
const NAMES_ONE = /^(?:not ok\b|[✗✘×✕●]|✖ (?!\d+ problem)|N\) |FAIL(?:ED)?:? (?!\()|--- FAIL|\S+\.\w+:N)/;

/** A short hash that two runs of one failure share, wherever and in whatever order they ran. */
export function fingerprint(text: string): string {
  const lines = new Set(linesOf(text).map((line) => withoutPositions(withoutNoise(line))));
  lines.delete("");
  return hash([...lines].sort().join("\n"));
}

/** The distinct lines that name a failure. A passing test adds none; a new failure adds at least one. */
export function failureLines(output: string): string[] {
  const places = new Map<string, Set<string>>();
  let heading = "";
  for (const raw of linesOf(output)) {
    const placed = withoutNoise(raw);
    const line = withoutPositions(placed);
    if (/^\S+\.\w+$/.test(line)) heading = line;
    if (!isFailure(line)) continue;
    // ESLint names a file once, above its errors.
    const name = isTotal(line) ? "N failed" : line.startsWith("N error ") ? `${heading} ${line}` : line;
    places.set(name, (places.get(name) ?? new Set<string>()).add(isTotal(line) ? name : placed));
  }
  // The same message at a second place is a second failure.
  return [...places].flatMap(([name, seen]) =>
    [...seen].map((_, at) => (at === 0 ? name : `${name} (${at + 1})`)),
  );
}

/** The first failures of a long output, each with the lines around it, and then its end. */
export function failureExcerpt(output: string, maxChars = 4000): string {
  const whole = printable(output).trim();
  if (whole.length <= maxChars) return whole;
  const lines = linesOf(whole).filter(
    (line) => line.trim() !== "" && !/^\s+(?:at )?.*\(?node:internal\//.test(line),
  );
  const kept = new Set<number>();
  let used = 0;
  const keep = (at: number, limit: number): boolean => {
    const line = lines[at];
    if (line === undefined || kept.has(at)) return true;
    // A line that adjoins no other may need a mark for the gap.
    const cost = line.length + 1 + (kept.has(at - 1) || kept.has(at + 1) ? 0 : 2);
    if (used + cost > limit) return false;
    kept.add(at);
    used += cost;
    return true;
  };
  const keepEnd = (limit: number): void => {
    for (let at = lines.length - 1; at >= 0 && keep(at, limit); ) at--;
  };

  keepEnd(maxChars / 4);
  const failures = lines.flatMap((line, at) => (isFailure(withoutPositions(withoutNoise(line))) ? [at] : []));
  // Names before details, so that one long diff cannot hide the other failures.
  for (const at of failures) if (!keep(at, maxChars / 2)) break;
  for (const at of failures) {
    const around = Array.from({ length: 16 }, (_, offset) => at + offset - 2);
    if (!around.every((near) => near < 0 || PASSING.test(lines[near]?.trim() ?? "") || keep(near, maxChars)))
      break;
  }
  keepEnd(maxChars);

  const shown = [...kept]
    .sort((a, b) => a - b)
    .map((at) => (at === 0 || kept.has(at - 1) ? lines[at] : `…\n${lines[at]}`));
  return shown.join("\n") || whole.slice(whole.length - maxChars);
}

/** The candidates that the output names, in the order of their first mention. */
export function filesNamedIn(output: string, candidates: string[]): string[] {
  const text = printable(output).replace(/\\+/g, "/");
  const known = new Set(candidates);
  const byName = new Map<string, string[]>();
  for (const path of known) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    byName
      .set(name, byName.get(name) ?? [])
      .get(name)
      ?.push(path);
  }
  const named = new Set<string>();
  for (const match of text.matchAll(/[^\s/:,;"'`()<>|=]+/g)) {
    const name = match[0].replace(/\.$/, "");
    const sameName = byName.get(name);
    if (!sameName) continue;
    const upTo = text.slice(Math.max(0, match.index - LONGEST_LINE), match.index + name.length);
    if (/node_modules\/\S*$|site-packages\/\S*$/.test(upTo)) continue;
    const whole = sameName.filter(
      (path) => upTo.endsWith(path) && !/[\w.-]/.test(upTo.at(-path.length - 1) ?? ""),
    );
    // Go and Java print a file's name without its folder.
    const bare = sameName.length === 1 && text[match.index - 1] !== "/" && name.includes(".") ? sameName : [];
    const [best] = [...whole.sort((a, b) => b.length - a.length), ...bare];
    if (best !== undefined) named.add(best);
  }
  // A name with a space or a bracket in it is not one word of the output.
  const unusual = [...known].filter((path) => /[\s,;'()=][^/]*$/.test(path) && text.includes(path));
  return [...new Set([...named, ...unusual])];
}

function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => clip(printable(line), LONGEST_LINE));
}

function withoutNoise(line: string): string {
  return NOISE.reduce((text, [pattern, blank]) => text.replace(pattern, blank), line)
    .trim()
    .replace(ORDINAL, "$1N");
}

function withoutPositions(line: string): string {
  return POSITIONS.reduce((text, [pattern, blank]) => text.replace(pattern, blank), line);
}

function isFailure(line: string): boolean {
  if (isTotal(line)) return SOME_FAILED.test(line);
  return !PASSING.test(line) && !QUOTED_CODE.test(line) && FAILURE.some((pattern) => pattern.test(line));
}

function isTotal(line: string): boolean {
  return TOTALS.test(line) && !NAMES_ONE.test(line) && !PASSING.test(line);
}

/** 64-bit FNV-1a in two halves, since the core has no crypto and needs none. */
function hash(text: string): string {
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (let at = 0; at < text.length; at++) {
    low = (low ^ text.charCodeAt(at)) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low].map((half) => half.toString(16).padStart(8, "0")).join("");
}
