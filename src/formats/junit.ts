import { REPORT_LIMITS, ReportTooLarge } from "./limits.ts";
import { type TestOutcome, under } from "./tap.ts";

// Scanned tag by tag: an XML parser's tree takes tens of times the room of the text.
const MARKUP =
  /<!--[\s\S]*?(?:-->|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<(\/?)(testsuite|testcase|failure|error|skipped)(?=[\s/>])/g;
const ATTRIBUTE = /\s*([^\s=<>/]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y;
const TAG_END = /\s*(\/?)>/y;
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
  return testsIn(text.slice(from, text.indexOf(">", close) + 1));
}

interface Tag {
  name: string;
  opens: boolean;
  closes: boolean;
  attributes: Map<string, string>;
}

/** Ends with `undefined` at a tag that is not well formed. */
function* tagsIn(xml: string): Generator<Tag | undefined> {
  const markup = new RegExp(MARKUP);
  for (let found = markup.exec(xml); found; found = markup.exec(xml)) {
    const [, slash, name] = found;
    if (!name) continue;
    const take = (pattern: RegExp): RegExpExecArray | null => {
      pattern.lastIndex = markup.lastIndex;
      const match = pattern.exec(xml);
      if (match) markup.lastIndex = pattern.lastIndex;
      return match;
    };
    const attributes = new Map<string, string>();
    for (let each = take(ATTRIBUTE); each; each = take(ATTRIBUTE))
      attributes.set(each[1] ?? "", each[2] ?? each[3] ?? "");
    const end = take(TAG_END);
    if (!end) return yield undefined;
    yield { name, opens: !slash, closes: !!(slash || end[1]), attributes };
  }
}

function testsIn(xml: string): TestOutcome[] | undefined {
  const tests: TestOutcome[] = [];
  const suites: { name: string; path: string }[] = [];
  let open: TestOutcome | undefined;
  let todo = false;
  for (const tag of tagsIn(xml)) {
    if (!tag) return undefined;
    const attribute = (name: string): string => decode(tag.attributes.get(name)?.trim() ?? "");
    const { name: suite = "", path = "" } = suites.at(-1) ?? {};
    if (tag.name === "testsuite") {
      if (tag.opens) suites.push({ name: attribute("name"), path: under(path, attribute("name")) });
      if (tag.closes) suites.pop();
    } else if (tag.name === "testcase") {
      if (tag.opens) {
        const owner = attribute("classname");
        const skipped = /^(notrun|skipped|disabled)$/.test(attribute("status"));
        open = [
          under(under(path, owner === suite ? "" : owner), attribute("name")),
          skipped ? "skipped" : "passed",
        ];
        todo = false;
        tests.push(open);
      }
      if (tag.closes) open = undefined;
    } else if (open && tag.opens) {
      // node --test gives a failing TODO both marks, and does not count it as a failure.
      todo ||= tag.name === "skipped" && attribute("type") === "todo";
      open[1] = !todo && (tag.name !== "skipped" || open[1] === "failed") ? "failed" : "skipped";
    }
    if (tests.length > REPORT_LIMITS.tests || suites.length > REPORT_LIMITS.nesting)
      throw new ReportTooLarge();
  }
  return tests;
}

function decode(text: string): string {
  return text.replace(
    /&(?:(lt|gt|amp|quot|apos)|#(\d{1,6}|x[\da-fA-F]{1,5}));/g,
    (_, name: string, code: string) =>
      name ? (ENTITIES[name] ?? "") : String.fromCodePoint(Number(`0${code}`)),
  );
}
