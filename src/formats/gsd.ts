import type { Node } from "jsonc-parser";
import * as z from "zod";
import { type Carried, LEVELS } from "../core/plan.ts";
import { clip, oneLine } from "../core/text.ts";
import { type Group, type Importer, type Item, newItem, type Reference } from "./imported/draft.ts";
import { child, entriesOf, Id, type Json, labelled, marksAt, Prose } from "./imported/json.ts";
import { labelOf } from "./imported/label.ts";
import { namedPaths } from "./imported/paths.ts";
import { Refusal } from "./limits.ts";
import { linesOf, paragraphs, readMarkdown, type Section, textOf } from "./markdown.ts";

const VERSION = 1;
/** The implementer can read the rest in the phase's own file. */
const LONGEST_PHASE_TEXT = 6000;

const LIFECYCLES = [
  "pending",
  "running",
  "checkpointed",
  "accepted",
  "blocked",
  "failed",
  "needs_revalidation",
] as const;
const Requirement = z.union([
  Id.transform((id): Reference => ({ id, gate: "accepted" })),
  z.object({ kind: Prose, id: Id, gate: Prose }).transform(
    ({ kind, id, gate }): Reference => ({
      id,
      gate: kind === "phase" ? "phase" : gate === "checkpoint" ? "checkpoint" : "accepted",
    }),
  ),
]);
const Task = z.object({
  id: Id,
  name: Prose,
  lifecycle: z.enum(LIFECYCLES).nullish(),
  level: z.enum(LEVELS).nullish(),
  requires: z.array(Requirement).nullish(),
  review_required: z.boolean().nullish(),
  checkpoint_commit: Prose,
  files_changed: Prose,
  research_basis: z.array(Id).nullish(),
  blocked_reason: Prose,
  unblock_condition: Prose,
  last_failure_summary: Prose,
  debug_context: z.object({ root_cause: Prose, fix_direction: Prose }).nullish().catch(undefined),
});
const Phase = z.object({ id: z.coerce.number().int(), name: Prose });
const State = z.object({
  project: Prose,
  schema_version: Id.nullish(),
  decisions: z
    .array(z.object({ summary: Prose, task: Id.nullish(), phase: z.number().nullish().catch(undefined) }))
    .nullish(),
  research: z
    .object({
      expires_at: Prose,
      sources: z.array(z.union([z.object({ ref: z.string() }).transform(({ ref }) => ref), Prose])).nullish(),
      decision_index: z.record(z.string(), z.object({ summary: Prose, expires_at: Prose })).nullish(),
    })
    .nullish(),
});

export const gsd: Importer<Json> = {
  name: "gsd",
  recognises: ({ root }) =>
    !!child(root, "workflow_mode") || entriesOf(child(root, "phases")).some((phase) => child(phase, "todo")),
  draft(json, { name, beside }) {
    const state = json.read(json.root, State, "state");
    if (Number(state.schema_version?.replace(/^v/, "") ?? VERSION) > VERSION) {
      const message = `This state is in version ${state.schema_version} of gsd-lite's format, and this Stepwell reads version ${VERSION}. Update Stepwell.`;
      throw new Refusal(message, { line: json.lineOf(child(json.root, "schema_version")) });
    }
    const carried: Carried = {
      decisions: (state.decisions ?? [])
        .filter(({ summary }) => summary)
        .map(({ summary, task, phase }) => ({ summary, task: task ?? undefined, phase: phase ?? undefined })),
      research: state.research
        ? researchOf(state.research, beside?.get("research/SUMMARY.md") ?? "")
        : undefined,
      commits: [],
      blocked: [],
      unreviewed: [],
    };
    const files = new Map<number, string>();
    for (const [file, text] of beside ?? []) files.set(Number(/^phases\/\D*(\d+)/.exec(file)?.[1]), text);
    const groups = entriesOf(child(json.root, "phases")).map((node) => readPhase(json, node, files, carried));
    groups.sort((one, other) => (one.id ?? 0) - (other.id ?? 0));
    const title = oneLine(state.project) || name;
    return { title, goal: Prose.parse(beside?.get("plan.md")) || title, groups, problems: [], carried };
  },
};

function researchOf(
  research: NonNullable<z.output<typeof State>["research"]>,
  summary: string,
): Carried["research"] {
  const decisions = Object.entries(research.decision_index ?? {});
  const ends = [research, ...decisions.map(([, decision]) => decision)].map(({ expires_at }) =>
    Date.parse(expires_at),
  );
  return {
    summary: Prose.parse(summary),
    decisions: decisions.map(([id, decision]) => ({ id, summary: decision.summary })),
    sources: research.sources ?? [],
    expiresAt: ends.filter(Number.isFinite).sort((one, other) => one - other)[0],
  };
}

function readPhase(json: Json, node: Node, files: Map<number, string>, carried: Carried): Group {
  const { id, name } = json.read(node, Phase, "phase");
  const { root, lines } = readMarkdown({ text: files.get(id) ?? "" });
  const sections = new Map<string, Section>();
  const collect = (section: Section): void => {
    if (section.heading) sections.set(labelOf(section.heading).id, section);
    section.children.forEach(collect);
  };
  collect(root);
  const counter = child(node, "done");
  return {
    id,
    title: oneLine(name) || `Phase ${id}`,
    text: clip(textOf(lines), LONGEST_PHASE_TEXT),
    items: entriesOf(child(node, "todo")).map((task) => readTask(json, task, sections, carried)),
    marks: marksAt(child(node, "lifecycle"), "accepted", "active"),
    counter: counter?.type === "number" ? counter : undefined,
    line: json.lineOf(node),
  };
}

function readTask(json: Json, node: Node, sections: Map<string, Section>, carried: Carried): Item {
  const task = json.read(node, Task, "task");
  const { id, lifecycle, checkpoint_commit: commit } = task;
  const unreviewed = lifecycle === "checkpointed" || lifecycle === "needs_revalidation";
  const done = unreviewed || lifecycle === "accepted";
  if (unreviewed) carried.unreviewed.push(id);
  if (done && commit) carried.commits.push({ task: id, commit });
  if (lifecycle === "blocked") {
    const unblock = task.unblock_condition && `To go on: ${task.unblock_condition}`;
    const question = [task.blocked_reason || "gsd-lite left this task blocked.", unblock].join(" ").trim();
    carried.blocked.push({ task: id, question });
  }
  const section = sections.get(id);
  const text = section ? textOf(linesOf(section).slice(1)) : "";
  const tried = [
    task.last_failure_summary,
    task.debug_context?.root_cause,
    task.debug_context?.fix_direction,
  ];
  const title = oneLine(task.name, 500) || id;
  return newItem({
    id,
    title,
    text: paragraphs([text, labelled("From an earlier attempt", tried.filter(Boolean).join("\n"))]),
    done,
    marks: marksAt(child(node, "lifecycle"), "accepted", "pending"),
    after: task.requires ?? [],
    exact: true,
    fields: {
      level: task.review_required === false ? "L0" : (task.level ?? "L1"),
      research: task.research_basis ?? [],
      files: namedPaths(`${title} ${task.files_changed}`, text),
    },
    line: json.lineOf(node),
  });
}
