import { addDetails, boxesOf, hasHeading } from "./imported/details.ts";
import { type Importer, itemsOf, warning } from "./imported/draft.ts";
import { labelOf } from "./imported/label.ts";
import { outline } from "./imported/outline.ts";
import { rulesIn } from "./imported/references.ts";
import { type Document, type Line, paragraphs, readMarkdown } from "./markdown.ts";

const ID = /^T-?\d/;
const SIGNS = /\[(?:P|US\d+)\]|^\*\*(?:Input|Prerequisites|Files?|Dependencies)\*\*:/;
const TAG = /\[(US ?\d+[a-z]?|P\d|Story ?\d*)\]:?\s?/g;
const REQUIREMENT = /\bN?FR-\d+[a-z]?\b/g;
const BOILERPLATE =
  /^\W*(?:(?:task )?format|execution flow|(?:task )?dependenc|parallel|implementation strategy|task (?:count|generation|summary)|validation checklist)/i;

const isTask = (line: Line): boolean => ID.test(labelOf(line).id);

export const speckit: Importer<readonly Document[]> = {
  name: "speckit",
  recognises(documents, { path = "" }) {
    const lines = documents.flatMap((document) => document.lines);
    const tasks = [...boxesOf(documents), ...lines.filter((line) => line.kind === "heading")];
    if (!tasks.some((line) => line.text.includes("T") && isTask(line))) return false;
    return (
      /(?:^|\/)specs\/.*tasks\.md$/i.test(path) ||
      hasHeading(documents, /^(?:implementation )?tasks ?[:：]/i) ||
      lines.some((line) => SIGNS.test(line.text))
    );
  },
  draft(documents, options) {
    const draft = addDetails(
      outline(documents, options, { numbered: true, boilerplate: BOILERPLATE, standsAlone: isTask }),
    );
    draft.title = draft.title.replace(/^(?:implementation )?tasks ?[:：]\s*(?=\S)/i, "");
    // The text under the title is the template's, so only the title says what the feature is.
    if (!draft.goal.endsWith(draft.title)) draft.goal = paragraphs([draft.title, draft.goal]);
    for (const item of itemsOf(draft)) {
      const tags = [...item.title.matchAll(TAG)].map(([, tag]) => tag);
      if (tags.length > 0) {
        item.title =
          item.title
            .replace(TAG, "")
            .replace(/^(?:\*{4}:?\s*)?(?:[–—-]\s)?/, "")
            .trim() || item.id;
        item.text = paragraphs([item.text, `Story and priority in spec.md: ${tags.join(", ")}`]);
      }
      // A task that is only indented under another is no part of it, as "T001a" would be.
      item.ownWork =
        ID.test(item.id) && item.children.some(({ id }) => ID.test(id) && !id.startsWith(item.id));
      item.cites = `${item.title} ${item.text}`.match(REQUIREMENT) ?? [];
      if (/-T/.test(item.id) && !item.done)
        draft.problems.push(
          warning(item, `${item.id} is read as one task. Give each a line of its own to run them apart.`),
        );
    }
    const prose = documents.flatMap(({ lines }) =>
      lines.filter((line) => line.mark === undefined && line.kind !== "comment"),
    );
    draft.rules = rulesIn(prose.map(({ text }) => text));
    draft.stated = statedIn(options.beside?.get("spec.md") ?? "");
    return draft;
  },
};

function statedIn(text: string): Map<string, string> {
  const stated = new Map<string, string>();
  for (const line of readMarkdown({ text }).lines) {
    const { id, title } = line.kind === "item" ? labelOf(line) : { id: "", title: "" };
    if (/^N?FR-/.test(id) && !stated.has(id)) stated.set(id, title);
  }
  return stated;
}
