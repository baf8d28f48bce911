import type { Phase, PlanReading, Problem, Requirement, Task } from "../core/plan.ts";
import { pathOfProblem } from "../host/plan-problems.ts";
import { type LoadOptions, type LoadPlan, loadPlan } from "../host/plan-source.ts";

/** What `inspect --json` prints. */
export interface PlanInspection {
  format: string;
  title: string;
  items: PlanReading["items"];
  requirements: Requirement[];
  phases: Phase[];
  tasks: Task[];
  /** `file` is from the current folder, and is set where the plan was given as a folder. */
  problems: Problem[];
  /** Absolute paths of the documents that agents are pointed to. */
  documents: string[];
  /** The Task Master tag that was read. */
  tag?: string;
  /** No problem is an error. */
  runnable: boolean;
}

/** Shows how a plan is read. Needs no repository and changes nothing. */
export async function inspectPlan(
  path: string,
  options: LoadOptions,
  load: LoadPlan = loadPlan,
): Promise<PlanInspection> {
  const { plan, items, problems, documents, tag } = await load(path, options);
  const { format, title, requirements, phases, tasks } = plan;
  for (const problem of problems) problem.file &&= pathOfProblem(path, problem.file);
  const runnable = problems.every((problem) => problem.severity !== "error");
  return { format, title, items, requirements, phases, tasks, problems, documents, tag, runnable };
}
