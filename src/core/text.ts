/** Escape sequences, control characters other than tab and newline, and marks that reorder text. */
const UNPRINTABLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  /\u001b\[[0-?]*[ -/]*[@-~]|\u001b\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Text from a plan, an agent or a check, made safe to show in a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, "");
}

export function oneLine(text: string, length = 200): string {
  return clip(printable(text).replace(/\s+/g, " ").trim(), length);
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function firstLines(text: string, lines: number, length = 1200): string {
  return clip(text.trim().split("\n", lines).join("\n"), length);
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more" */
export function some(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function duration(ms: number, unit = { ms: "ms", s: "s", min: "min", h: "h" }): string {
  if (ms < 1000) return `${Math.round(ms)} ${unit.ms}`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} ${unit.s}`;
  const minutes = Math.round(ms / 60_000);
  if (minutes < 60) return `${minutes} ${unit.min}`;
  const hours = `${Math.floor(minutes / 60)} ${unit.h}`;
  return minutes % 60 === 0 ? hours : `${hours} ${minutes % 60} ${unit.min}`;
}

/** Not `toLocaleString`, whose first call takes tens of milliseconds. */
export function thousands(amount: number): string {
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

/** A regular expression's source that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** More backticks than the text has in a row, so that the text cannot close what quotes it. */
function backticksFor(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

/** One line as Markdown code. */
export function codeSpan(line: string): string {
  const ticks = backticksFor(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : ticks + line + ticks;
}

export function codeBlock(text: string, language = ""): string {
  const fence = backticksFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
