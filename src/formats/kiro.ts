import { parse } from "jsonc-parser";
import * as z from "zod";
import { oneLine } from "../core/text.ts";
import { addDetails, boxesOf, hasBoxWithId, hasHeading } from "./imported/details.ts";
import { type Draft, everyItem, type Importer, isWork, itemsOf, warning } from "./imported/draft.ts";
import { outline } from "./imported/outline.ts";
import { type Document, type Line, paragraphs, placeOf, readMarkdown } from "./markdown.ts";

const CITES =
  /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])\s)?[*_]{1,2}(?:validates: |验证：)?(?:requirements?|需求|要件|requisitos|요구사항)[:： ].*$/gim;
const TESTS = /\btests?\b|测试|測試|テスト/i;
const Waves = z.object({
  waves: z.array(z.object({ tasks: z.array(z.union([z.string(), z.number()]).transform(String)) })),
});

export const kiro: Importer<readonly Document[]> = {
  name: "kiro",
  recognises(documents, { path = "" }) {
    if (/(?:^|\/)\.kiro\//.test(path)) return boxesOf(documents).length > 0;
    if (/(?:^|\/)openspec\//.test(path) || !hasBoxWithId(documents, /^\d/)) return false;
    return (
      hasHeading(documents, /^implementation plan/i) ||
      documents.some(({ lines }) => lines.some((line) => line.text.search(CITES) === 0 || isWavesLine(line)))
    );
  },
  draft(documents, options) {
    const draft = outline(documents, options, { numbered: true, boilerplate: /dependency graph/i });
    addDetails(draft, (item) => item.text.replace(CITES, "").trim());
    // Kiro gives every plan the same title, and names the folder after the feature.
    draft.title = draft.title.replace(/^implementation plan(?:$| ?[:：–—-]\s*)/i, "") || options.name;
    for (const item of itemsOf(draft)) {
      item.cites = (item.text.match(CITES) ?? []).flatMap((line) => line.match(/\d+\.\d+/g) ?? []);
      // Tests are often the only sub-tasks, and the code to be tested is the parent's own text.
      const onlyTests = item.children.every((child) => child.optional || TESTS.test(child.title));
      item.ownWork = onlyTests && !!item.id && item.fields?.size === "M" && !TESTS.test(item.title);
    }
    for (const document of documents) addWaves(draft, document);
    draft.stated = statedIn(options.beside?.get("requirements.md") ?? "");
    return draft;
  },
};

function isWavesLine(line: Line): boolean {
  return line.kind === "code" && /"waves"\s*:/.test(line.text);
}

/** The waves replace the order of the file. A task that they omit follows all that stand before it. */
function addWaves(draft: Draft, document: Document): void {
  const { lines } = document;
  const at = lines.findIndex(isWavesLine);
  const [first] = draft.groups;
  if (at < 0 || !first) return;
  const isFence = (line: Line): boolean => /^(?:```|~~~)/.test(line.text);
  const end = lines.findIndex((line, index) => index > at && isFence(line));
  const json = lines.slice(lines.slice(0, at).findLastIndex(isFence) + 1, end < 0 ? undefined : end);
  const waves = Waves.safeParse(parse(json.map((line) => line.raw).join("\n"))).data?.waves;
  const report = (message: string): number =>
    draft.problems.push(warning(placeOf(document, lines[at]), message));
  if (!waves) {
    report(
      'These waves cannot be read, so the tasks run in the order of the file. Write {"waves": [{"tasks": ["1.1"]}]}.',
    );
    return;
  }
  const items = itemsOf(draft);
  const byId = new Map(items.map((item) => [item.id, item]));
  for (const [rank, wave] of waves.entries()) {
    for (const id of wave.tasks) {
      const item = byId.get(id.replace(/[.*]+$/, ""));
      if (!item)
        report(
          `A wave names task ${oneLine(id, 60)}, which is not in the plan. Correct the id or remove it.`,
        );
      else if (isWork(item)) Object.assign(item, { rank, together: rank });
      else for (const each of everyItem(item.children)) each.rank ??= rank + 0.25;
    }
  }
  let latest = -1;
  for (const item of items.filter(isWork)) {
    item.rank ??= Math.floor(latest) + 0.5;
    latest = Math.max(latest, item.rank);
  }
  // A wave can take tasks from under several headings.
  const text = paragraphs(draft.groups.map((group) => group.text));
  if (draft.groups.length > 1)
    draft.groups = [
      { ...first, title: draft.title, text, items: draft.groups.flatMap((group) => group.items) },
    ];
}

/** "1.2" is the second numbered criterion under the heading of requirement 1. */
function statedIn(text: string): Map<string, string> {
  const stated = new Map<string, string>();
  let requirement: string | undefined;
  for (const line of readMarkdown({ text }).lines) {
    if (line.kind === "heading" && /\d/.test(line.text))
      requirement = /^\D{2,20}(\d+)(?![.\d]*\d)/.exec(line.text)?.[1];
    const number = line.kind === "item" && line.indent < 2 && /^\s*(\d+)[.)]/.exec(line.raw)?.[1];
    if (requirement && number && !stated.has(`${requirement}.${number}`))
      stated.set(`${requirement}.${number}`, line.text);
  }
  return stated;
}
