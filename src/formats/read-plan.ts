import { lintPlan } from "../core/lint.ts";
import type { Plan, PlanReading, Problem } from "../core/plan.ts";
import { checklist } from "./checklist.ts";
import type { Format, ReadOptions } from "./format.ts";
import { Refusal } from "./limits.ts";
import { readMarkdown, type Source } from "./markdown.ts";
import { stepwell } from "./stepwell/read.ts";

/** The first to recognise a plan reads it. Any other plan is a checklist. */
const FORMATS: readonly Format[] = [stepwell];

/** Reads and lints a plan. Whatever the text, the answer is a reading: what is wrong is in `problems`. */
export function readPlan(sources: readonly Source[], options: ReadOptions): PlanReading {
  let format = checklist;
  try {
    const documents = sources.map(readMarkdown);
    format = FORMATS.find((each) => each.recognises(documents)) ?? checklist;
    const { plan, problems, items } = format.read(documents, options);
    const all = [...documents.flatMap((document) => document.problems), ...problems, ...lintPlan(plan)];
    return {
      plan,
      items: items ?? plan.tasks.map(({ id, title, done }) => ({ id, title, done })),
      problems: inSourceOrder(all, sources),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const plan: Plan = {
      format: format.name,
      title: options.name,
      goal: "",
      requirements: [],
      phases: [],
      tasks: [],
    };
    return { plan, items: [], problems: [{ severity: "error", ...error.place, message: error.message }] };
  }
}

function inSourceOrder(problems: Problem[], sources: readonly Source[]): Problem[] {
  const order = new Map(sources.map((source, index) => [source.file, index]));
  const file = (problem: Problem): number => order.get(problem.file) ?? 0;
  return problems.sort((one, other) => file(one) - file(other) || (one.line ?? 0) - (other.line ?? 0));
}
