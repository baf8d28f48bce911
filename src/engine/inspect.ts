import type { Phase, PlanReading, Problem, Requirement, Task } from "../core/plan.ts";
import { loadPlan } from "../host/plan-source.ts";

/** What `inspect --json` prints. */
export interface PlanInspection {
  format: string;
  title: string;
  items: PlanReading["items"];
  requirements: Requirement[];
  phases: Phase[];
  tasks: Task[];
  problems: Problem[];
  /** No problem is an error. */
  runnable: boolean;
}

/** Shows how a plan is read. Needs no repository and changes nothing. */
export async function inspectPlan(path: string, options: { independent: boolean }): Promise<PlanInspection> {
  const { plan, items, problems } = await loadPlan(path, options);
  const { format, title, requirements, phases, tasks } = plan;
  const runnable = problems.every((problem) => problem.severity !== "error");
  return { format, title, items, requirements, phases, tasks, problems, runnable };
}
