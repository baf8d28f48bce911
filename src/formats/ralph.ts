import type { Node } from "jsonc-parser";
import * as z from "zod";
import { oneLine } from "../core/text.ts";
import { checklist } from "./checklist.ts";
import { boxesOf } from "./imported/details.ts";
import { type Importer, type Item, newItem } from "./imported/draft.ts";
import { child, entriesOf, Id, type Json, labelled, marksAt, Prose } from "./imported/json.ts";
import { namedPaths } from "./imported/paths.ts";
import { type Document, paragraphs } from "./markdown.ts";

const Ids = z.array(Id).nullish().catch(undefined);
const Story = z.object({
  id: Id.nullish(),
  title: Prose,
  name: Prose,
  description: Prose,
  acceptanceCriteria: Prose,
  acceptance_criteria: Prose,
  acceptance: Prose,
  steps: Prose,
  notes: Prose,
  files: Prose,
  priority: Prose,
  status: Prose,
  passes: z.boolean().nullish(),
  dependsOn: Ids,
  depends_on: Ids,
  dependencies: Ids,
  blockedBy: Ids,
});
const Project = z.object({ project: Prose, name: Prose, title: Prose, description: Prose });
const PRIORITIES = ["critical", "high", "medium", "low"];

export const ralph: Importer<Json> = {
  name: "ralph",
  recognises: (json) => storiesOf(json) !== undefined,
  draft(json, options) {
    const list = storiesOf(json);
    const items = entriesOf(list).map((node) => readStory(json, node));
    // Where no story names a dependency, an empty list is only the template's.
    if (items.every((item) => item.after.length === 0)) for (const item of items) item.exact = false;
    const about = json.root.type === "object" ? json.read(json.root, Project, "file") : undefined;
    const title = oneLine(about?.project || about?.name || about?.title || options.name);
    const groups = [{ title, text: "", items, line: json.lineOf(list) }];
    return { title, goal: about?.description || title, groups, problems: [] };
  },
};

/** Ralph's Markdown files are plain checklists, told apart by their names alone. */
export const ralphChecklist: Importer<readonly Document[]> = {
  ...checklist,
  name: "ralph",
  recognises: (documents, { path = "" }) =>
    /(?:^|\/)(?:@?fix_plan|prd)\.md$/i.test(path) && boxesOf(documents).length > 0,
};

function storiesOf({ root }: Json): Node | undefined {
  const named = ["userStories", "user_stories", "stories"].map((key) => child(root, key));
  const others = [root, ...["features", "tasks", "items"].map((key) => child(root, key))];
  return (
    named.find((list) => list?.type === "array") ??
    others.find((list) => entriesOf(list).some((entry) => child(entry, "passes")))
  );
}

function readStory(json: Json, node: Node): Item {
  const story = json.read(node, Story, "story");
  const title = oneLine(story.title || story.name || story.description, 500) || (story.id ?? "");
  const after = story.dependsOn ?? story.depends_on ?? story.dependencies ?? story.blockedBy;
  const status = story.status.toLowerCase();
  const passes = child(node, "passes");
  const named = PRIORITIES.indexOf(story.priority.toLowerCase());
  return newItem({
    id: story.id ?? "",
    title,
    text: paragraphs([
      story.description === title ? "" : story.description,
      labelled("Steps", story.steps),
      labelled(
        "Acceptance criteria",
        story.acceptanceCriteria || story.acceptance_criteria || story.acceptance,
      ),
      labelled("Notes", story.notes),
    ]),
    done: passes ? story.passes === true : /^(?:done|completed?|passed)$/.test(status),
    leftOut: /^(?:deferred|cancell?ed|skipped)$/.test(status) ? `has the status "${status}"` : undefined,
    marks: passes ? marksAt(passes, true, false) : marksAt(child(node, "status"), "done", "open"),
    after: (after ?? []).map((id) => ({ id })),
    exact: !!after,
    rank: named >= 0 ? named : Number(/-?\d+(?:\.\d+)?/.exec(story.priority)?.[0] ?? Number.MAX_SAFE_INTEGER),
    fields: { files: namedPaths(`${title} ${story.files}`, "") },
    line: json.lineOf(node),
  });
}
