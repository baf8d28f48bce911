// The first line of a Markdown item: its id, its title, and the marks that people put around them.
import { splitId, unwrap } from "../ids.ts";
import type { Line } from "../markdown.ts";

export interface Label {
  id: string;
  title: string;
  parallel: boolean;
  optional: boolean;
  leftOut?: string;
}

const RANGE = /^\*{0,2}(T\d{1,6})\s?[-–]\s?(T\d{1,6})\b\*{0,2}:?\*{0,2}\s*/;
const PARALLEL = /(?<!`)(?:\*\*\[P\]\*\*|\[P\])(?![(`]):?\s?/;
/** Kiro's star follows the box, or less often the number. */
const STAR = /^(\d[\d.]{0,20})?\\?\*\s+(?=\S)|^\\?\*(?=\d[\d.]{0,20}\s[^*]*$)/;
const OPTIONAL = /[([（](?:optional|可选|可選)[)\]）]|^\W{0,2}optional\W{0,2}[:：]/i;
/** What follows the struck words is a remark on them. Plain words after them are a correction. */
const STRUCK =
  /^(?:\[[^\]]{1,20}\]\s?){0,5}\*{0,2}~~(?:[^~]|~(?!~))*(?:$|~~\s*(?:$|[^\p{L}\d\s`]|[A-Z]{3}|\p{Script=Han}))/u;
const SKIPPED =
  /⏭|(?:[-–—]\s|[([（]|\*\*)(?:SKIP(?=\s?(?:[)\]）*(:]|$))|(?:SKIPPED|CANCELL?ED|DEFERRED|OBSOLETE|WON'T (?:DO|FIX))(?=\s?(?:[)\]）*(:–—-]|$)))/u;
const SIGN = /^(?:\p{Extended_Pictographic}\ufe0f?\s?){1,3}(?=\*{0,2}T?\d)/u;
const labels = new WeakMap<Line, Label>();

export function labelOf(line: Line): Label {
  let label = labels.get(line);
  if (!label) {
    label = readLabel(line.text);
    labels.set(line, label);
  }
  return label;
}

export function readLabel(written: string): Label {
  const star = STAR.exec(written);
  const unstarred = star ? `${star[1] ?? ""} ${written.slice(star[0].length)}`.trim() : written;
  const text = unstarred.replace(PARALLEL, "").replace(SIGN, "").trim();
  const strike = text.startsWith("~~") ? "~~" : "";
  const rest = text.slice(strike.length);
  const range = RANGE.exec(rest);
  const split = range ? { id: `${range[1]}-${range[2]}`, title: rest.slice(range[0].length) } : splitId(rest);
  const title = strike + unwrap(split.id ? split.title.replace(/^[:：–—-]\s+/, "") : split.title);
  const start = title.slice(0, 2000);
  const struck = start.includes("~~") && STRUCK.test(start);
  return {
    id: split.id ?? "",
    title: title || (split.id ?? ""),
    parallel: PARALLEL.test(unstarred),
    optional: star !== null || OPTIONAL.test(start),
    leftOut: struck ? "is struck out" : SKIPPED.test(start) ? "is marked as skipped" : undefined,
  };
}
