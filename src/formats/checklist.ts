import type { ReadOptions } from "./format.ts";
import { type Draft, type Importer, itemsOf, warning } from "./imported/draft.ts";
import { outline } from "./imported/outline.ts";
import { quotedPaths } from "./imported/paths.ts";
import { nest } from "./lists.ts";
import type { Document, Line, Section } from "./markdown.ts";

const STEP = /^\W{0,4}(?:step|task|步骤|任务) ?\d/i;
const WORK =
  /^\P{L}{0,8}(?:(?:implementation |next )?(?:tasks|steps|plan)\P{L}*$|to[ -]?do\b|phase \d|任务|步骤)/iu;
const NO_WORK = /requirements|features|notes|goals|criteria|risks|questions|contents/i;

export const checklist: Importer<readonly Document[]> = {
  name: "checklist",
  recognises: () => true,
  draft(documents, options) {
    const boxed = outline(documents, options, {});
    const draft = boxed.groups.length > 0 ? boxed : (withoutBoxes(documents, options) ?? boxed);
    for (const item of itemsOf(draft)) {
      const files = item.text ? [] : quotedPaths(item.title);
      if (files.length === 1 || files.length === 2) item.fields = { files, size: "S" };
    }
    return draft;
  },
};

/** "Step 1" headings, the lists under headings such as "Tasks", or a file's only list. */
function withoutBoxes(documents: readonly Document[], options: ReadOptions): Draft | undefined {
  const steps = outline(documents, options, { standsAlone: (heading) => STEP.test(heading.text) });
  if (steps.groups.length > 0) return steps;
  const lists = documents.flatMap((document) => listsIn(document, document.root));
  const named = lists.filter(({ name }) => WORK.test(name));
  const chosen =
    named.length > 0 ? named : lists.length === 1 ? lists.filter(({ name }) => !NO_WORK.test(name)) : [];
  if (chosen.length === 0) return undefined;
  const draft = outline(documents, options, { unboxed: new Set(chosen.flatMap(({ lines }) => lines)) });
  for (const { file, lines } of lists.filter((list) => !WORK.test(list.name) && named.length > 0)) {
    const message =
      'This list is read as text, not as work. To choose the tasks yourself, start each with "- [ ]".';
    draft.problems.push(warning({ file, line: lines[0]?.number }, message));
  }
  return draft;
}

function listsIn(document: Document, section: Section): { name: string; file?: string; lines: Line[] }[] {
  const lines = nest(document, section.body)
    .map(({ line }) => line)
    .filter((line) => line.kind === "item" && line.text);
  const own = lines.length > 0 ? [{ name: section.heading?.text ?? "", file: document.file, lines }] : [];
  return [...own, ...section.children.flatMap((child) => listsIn(document, child))];
}
