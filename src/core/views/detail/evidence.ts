import type { CheckResult } from "../../checks.ts";
import { translator } from "../../language.ts";
import type { Requirement, Task } from "../../plan.ts";
import { type State, verifyOf } from "../../state.ts";
import { coveringTasks, provesNothing, reviewOf, type Verdict, verdictOn } from "../report-evidence.ts";
import { latestChecks } from "../tasks.ts";

/** What Stepwell itself recorded of a task. */
export interface TaskEvidence {
  task: string;
  commits: string[];
  checks: (Pick<CheckResult, "command" | "status" | "ms" | "log" | "flaky"> & { provesNothing: boolean })[];
  /** Absent until a reviewer or a person has judged it. */
  review?: { text: string; passed: boolean; log?: string };
}

export interface RequirementTrace extends Pick<Requirement, "id" | "priority" | "text"> {
  verdict: Verdict;
  /** Those that cover it. */
  tasks: string[];
}

/** What the page shows of the one task that is chosen. */
export type TaskFacts = Pick<Task, "id" | "spec" | "files" | "covers" | "verify">;

export function evidenceOf(state: State, task: Task): TaskEvidence {
  const unit = state.unitOfTask.get(task.id);
  if (!unit) return { task: task.id, commits: [], checks: [] };
  const review = unit.evidence.findLast((each) => each.type === "review");
  const judged = review || unit.evidence.some(({ type }) => type === "sign-off");
  return {
    task: task.id,
    commits: [...unit.commits],
    checks: latestChecks(unit).map((result) => {
      const { command, status, ms, log, flaky } = result;
      return { command, status, ms, log, flaky, provesNothing: provesNothing(unit, result) };
    }),
    review: judged
      ? { text: reviewOf(translator(state), unit), passed: unit.reviewed, log: review?.log }
      : undefined,
  };
}

export function requirementTraces(state: State): RequirementTrace[] {
  const covering = coveringTasks(state);
  return state.plan.requirements.map(({ id, priority, text }) => {
    const tasks = covering.get(id) ?? [];

    return { id, priority, text, verdict: verdictOn(state, tasks), tasks: tasks.map((task) => task.id) };
  });
}

export function taskFacts(state: State, task: Task): TaskFacts {
  const { id, spec, files, covers } = task;
  return { id, spec, files, covers, verify: verifyOf(state, task) };
}
