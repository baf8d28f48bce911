import { lintPlan } from "../core/lint.ts";
import type { Plan, PlanReading, Problem } from "../core/plan.ts";
import { checklist } from "./checklist.ts";
import type { ReadOptions } from "./format.ts";
import { assemble } from "./imported/assemble.ts";
import { type Draft, type Importer, isWork, itemsOf, warning } from "./imported/draft.ts";
import { Json } from "./imported/json.ts";
import { isJson, JSON_IMPORTERS, MARKDOWN_IMPORTERS } from "./importers.ts";
import { Refusal } from "./limits.ts";
import { type Document, readMarkdownFiles, type Source } from "./markdown.ts";
import { speckit } from "./speckit.ts";
import { stepwell } from "./stepwell/read.ts";

export interface Reading extends PlanReading {
  /** The `file` of each source that holds done marks. */
  marked: Source["file"][];
  /** Which of a Task Master file's lists was read. */
  tag?: string;
}

const UNKNOWN_JSON =
  'This JSON is no plan that Stepwell knows. It reads Task Master\'s "tasks", Ralph\'s "userStories" and gsd-lite\'s state.json.';

/** Reads and lints a plan. Whatever the text, the answer is a reading: what is wrong is in `problems`. */
export function readPlan(sources: readonly Source[], options: ReadOptions): Reading {
  let format = checklist.name;
  const readAs = <Input>(importers: readonly Importer<Input>[], input: Input): Reading => {
    const importer = importers.find((each) => each.recognises(input, options));
    if (!importer) throw new Refusal(UNKNOWN_JSON, {});
    format = importer.name;
    const draft = importer.draft(input, options);
    return { ...assemble(format, draft, options), marked: markedIn(draft), tag: draft.tag };
  };
  const readDocuments = (documents: readonly Document[]): Reading => {
    if (!isOurs(documents, options)) return readAs(MARKDOWN_IMPORTERS, documents);
    format = stepwell.name;
    const { plan, problems } = stepwell.read(documents, options);
    return {
      plan,
      problems,
      items: plan.tasks.map(({ id, title, done }) => ({ id, title, done })),
      marked: [],
    };
  };
  try {
    const text = sources[0]?.text ?? "";
    const documents = isJson(options.path, text) ? undefined : readMarkdownFiles(sources);
    const reading = documents ? readDocuments(documents) : readAs(JSON_IMPORTERS, new Json(text));
    const found = (documents ?? []).flatMap((document) => document.problems);
    return {
      ...reading,
      problems: inSourceOrder([...found, ...reading.problems, ...lintPlan(reading.plan)], sources),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const plan: Plan = { format, title: options.name, goal: "", requirements: [], phases: [], tasks: [] };
    return {
      plan,
      items: [],
      marked: [],
      problems: [{ severity: "error", ...error.place, message: error.message }],
    };
  }
}

/** Spec Kit's older plans have tasks as headings too. */
function isOurs(documents: readonly Document[], options: ReadOptions): boolean {
  if (documents.some(({ frontMatter }) => frontMatter.has("stepwell"))) return true;
  return stepwell.recognises(documents) && !speckit.recognises(documents, options);
}

/** Also reports work that has no mark. */
function markedIn(draft: Draft): Source["file"][] {
  const items = itemsOf(draft);
  const bare = items.find((item) => isWork(item) && item.marks.length === 0 && !item.done);
  const message =
    "This is read as a task. Like any other with no checkbox or status, it cannot be marked as done in the file.";
  if (bare) draft.problems.push(warning(bare, message));
  return [...new Set(items.filter((item) => item.marks.length > 0).map((item) => item.file))];
}

function inSourceOrder(problems: Problem[], sources: readonly Source[]): Problem[] {
  const order = new Map(sources.map((source, index) => [source.file, index]));
  const file = (problem: Problem): number => order.get(problem.file) ?? 0;
  return problems.sort((one, other) => file(one) - file(other) || (one.line ?? 0) - (other.line ?? 0));
}
