import { XMLParser } from "fast-xml-parser";
import type { TestOutcome } from "./tap.ts";

/** An element, in the parser's order-keeping form: its children under its name, its attributes under ":@". */
type Element = Record<string, unknown> & { ":@"?: Record<string, string> };

// Entities are left to `decode`: the parser limits how many it expands, and a large report has more.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "_",
  parseTagValue: false,
  processEntities: false,
});
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Reads every report in the text, which may stand among other output. */
export function readJunit(text: string): TestOutcome[] | undefined {
  // At the start of a line only: a test's name or a message may mention the tag.
  const start =
    /(?:^\ufeff?|\?>|-->)<testsuites?[\s>/]/m.exec(text) ??
    /^ {1,16}<testsuites?[\s>/]/m.exec(text.trimStart().startsWith("<") ? text : "");
  if (!start) return undefined;
  const from = text.indexOf("<testsuite", start.index);
  const close = text.lastIndexOf("</testsuite");
  const wrapped = text.startsWith("<testsuites", from);
  const empty = /^<testsuites?(?:\s[^>]*)?\/>/.test(text.slice(from, from + 2000));
  // A report that was cut short would make the tests after the cut look deleted.
  if (close < from || (wrapped && !text.includes("</testsuites", from))) return empty ? [] : undefined;
  const tests: TestOutcome[] = [];
  try {
    collect(parser.parse(text.slice(from, text.indexOf(">", close) + 1)), [], tests);
  } catch {
    return undefined;
  }
  return tests;
}

function collect(elements: readonly Element[], suites: readonly string[], tests: TestOutcome[]): void {
  for (const element of elements) {
    const { _name = "", _classname = "", _status = "" } = element[":@"] ?? {};
    if (Array.isArray(element.testsuites)) collect(element.testsuites, suites, tests);
    if (Array.isArray(element.testsuite)) collect(element.testsuite, [...suites, _name], tests);
    if (!Array.isArray(element.testcase)) continue;
    const children: Element[] = element.testcase;
    const has = (tag: string): boolean => children.some((child) => tag in child);
    const names = [...suites, _classname === suites.at(-1) ? "" : _classname, _name].filter(Boolean);
    // node --test gives a failing TODO both marks, and does not count it as a failure.
    const todo = children.some((child) => "skipped" in child && child[":@"]?._type === "todo");
    const failed = !todo && (has("failure") || has("error"));
    const skipped = has("skipped") || /^(notrun|skipped|disabled)$/.test(_status);
    tests.push([decode(names.join(" > ")), failed ? "failed" : skipped ? "skipped" : "passed"]);
  }
}

function decode(text: string): string {
  return text.replace(
    /&(?:(lt|gt|amp|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g,
    (_, name: string, code: string) =>
      name ? (ENTITIES[name] ?? "") : String.fromCodePoint(Number(`0${code}`)),
  );
}
