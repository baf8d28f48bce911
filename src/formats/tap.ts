import { printable } from "../core/text.ts";
import { REPORT_LIMITS, ReportTooLarge } from "./limits.ts";

export type TestOutcome = [name: string, outcome: "passed" | "failed" | "skipped"];

/** A test point. Subtests come before their parent, indented further. */
interface Point {
  indent: number;
  name: string;
  outcome: TestOutcome[1];
  children: Point[];
}

const POINT = /^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*))?$/s;
const DIRECTIVE = /(?:^|\s)#\s{0,8}(skip|todo|time=)/i;
const SUMMARY =
  /^# (?:(?:tests|suites|pass|fail|cancelled|skipped|skip|todo|duration_ms) +[\d.]+|ok)$|^# Subtest\b/;

/** Reads every TAP stream in the text, which may stand among other output. */
export function readTap(text: string): TestOutcome[] | undefined {
  const points: Point[] = [];
  let framed = false;
  let afterPoint = false;
  /** The indentation of the YAML block that is being passed over. */
  let yaml: number | undefined;
  /** tape names a test in a comment, and its points are that test's assertions. */
  let group = "";
  let subtests = false;
  let count = 0;
  const add = (point: Point): void => {
    if (++count > REPORT_LIMITS.tests) throw new ReportTooLarge();
    points.push(point);
  };
  for (const [written] of text.matchAll(/[^\r\n]+/g)) {
    const raw = printable(written);
    const line = raw.trim();
    const indent = raw.length - raw.trimStart().length;
    if (!line || (yaml !== undefined && indent >= yaml)) {
      if (line === "..." && indent === yaml) yaml = undefined;
      continue;
    }
    yaml = afterPoint && line === "---" && indent > 0 ? indent : undefined;
    const [point, failed, , description = ""] = (indent <= REPORT_LIMITS.nesting && POINT.exec(line)) || [];
    afterPoint = point !== undefined;
    if (/^TAP version \d+$/i.test(line) || /^1\.\.\d+(?: *#.*)?$/.test(line)) {
      framed = true;
      if (indent === 0) group = "";
      if (line.startsWith("TAP") && indent === 0) subtests = false;
    } else if (line.startsWith("Bail out!")) {
      add({ indent: 0, name: "Bail out!", outcome: "failed", children: [] });
    } else if (point !== undefined && !/^ok {2,}\D/.test(line)) {
      const directive = DIRECTIVE.exec(description);
      const own = description
        .slice(0, directive?.index)
        .trim()
        .replace(/\\([#\\])/g, "$1");
      const excused = /skip|todo/i.test(directive?.[1] ?? "");
      const children = points.splice(points.findLastIndex((each) => each.indent <= indent) + 1);
      const name = under(subtests ? "" : group, own) || "unnamed";
      add({ indent, name, outcome: excused ? "skipped" : failed ? "failed" : "passed", children });
    } else if (line.startsWith("# Subtest")) {
      // In such a stream other comments are what the tests printed, which differs from run to run.
      subtests = true;
    } else if (line.startsWith("# ") && indent === 0 && !SUMMARY.test(line)) {
      const skipped = /^# SKIP (.+)/.exec(line)?.[1];
      if (skipped && !subtests) add({ indent, name: skipped, outcome: "skipped", children: [] });
      group = line.replace(/^# (?:TODO )?/, "");
    }
  }
  // "ok" begins many a line that is no test, as in the output of `go test`.
  return framed ? points.flatMap((point) => outcomesOf(point, "")) : undefined;
}

/** Unlike `join`, this copies nothing, so a name's length can be judged before it takes any room. */
export function under(suite: string, name: string): string {
  return suite && name ? `${suite} > ${name}` : suite || name;
}

/** A parent is listed only when it says something that its subtests do not. */
function outcomesOf({ name, outcome, children }: Point, above: string): TestOutcome[] {
  const below = children.flatMap((child) => outcomesOf(child, `${above}${name} > `));
  const explained = below.length > 0 && (outcome === "passed" || below.some(([, each]) => each === outcome));
  return explained ? below : [...below, [above + name, outcome]];
}
