// What the run page shows besides the run's view.
import type { Budget } from "../settings.ts";
import type { State } from "../state.ts";
import {
  evidenceOf,
  type RequirementTrace,
  requirementTraces,
  type TaskEvidence,
  type TaskFacts,
  taskFacts,
} from "./detail/evidence.ts";
import { criticalTasks, type Graph, graphOf } from "./detail/graph.ts";
import { type StepView, stepViews } from "./detail/steps.ts";
import { type Presence, runView } from "./run.ts";
import type { RunView } from "./types.ts";

export type { Graph, RequirementTrace, StepView, TaskEvidence, TaskFacts };

export interface RunDetail {
  view: RunView;
  goal: string;
  graph: Graph;
  /** The tasks of the longest chain that is left, in order. Once nothing is left, of the plan's longest. */
  critical: string[];
  /** Those that have ended, then those that are open. */
  steps: StepView[];
  requirements: RequirementTrace[];
  /** One for each task, as are `facts`. */
  evidence: TaskEvidence[];
  facts: TaskFacts[];
  budget: Partial<Budget>;
  updatedAt: number;
}

export function runDetail(state: State, presence: Presence): RunDetail {
  const view = runView(state, presence);
  return {
    view,
    goal: state.plan.goal,
    graph: graphOf(state),
    critical: criticalTasks(state),
    steps: stepViews(state, view.current),
    requirements: requirementTraces(state),
    evidence: state.plan.tasks.map((task) => evidenceOf(state, task)),
    facts: state.plan.tasks.map((task) => taskFacts(state, task)),
    budget: state.settings.budgets.run,
    updatedAt: state.updatedAt,
  };
}
