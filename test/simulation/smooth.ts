// Steps that all go well, and take no time but the agents' and the checks'.
import type { CheckResult } from "../../src/core/checks.ts";
import { declaredFiles, type State, taskIds, unitOf } from "../../src/core/state.ts";
import type { Outcomes, PlannedCheck, Step, StepKind } from "../../src/core/steps.ts";
import { done, inspected } from "./fixtures.ts";
import type { Perform } from "./world.ts";

/** Milliseconds. */
export interface Delays {
  task(id: string): number;
  check: number;
  review: number;
}

export function smoothly(delays: Delays): Perform {
  return (step, state) => {
    const [ms, outcome] = perform(step, state, delays);
    return { ms, report: { type: "outcome", step: step.id, outcome } };
  };
}

function perform(step: Step, state: State, delays: Delays): [number, Outcomes[StepKind]] {
  const call = { usage: { dispatches: 1, minutes: 0 }, log: step.id };
  // A pass is cached by its tree, as in the engine.
  const check = (checks: PlannedCheck[], tree: string): [number, CheckResult[]] => {
    const results = checks.map(({ command, unit }): CheckResult => {
      const key = `${tree} ${command}`;
      const ms = state.passes.has(key) ? 0 : delays.check;
      return { command, unit, tree, key, ms, status: "passed", exit: 0, log: step.id };
    });
    return [results.reduce((sum, { ms }) => sum + ms, 0), results];
  };
  switch (step.kind) {
    case "preflight":
      return [0, { findings: [] }];
    case "wait":
      return [0, {}];
    case "publish":
      return [0, { branch: "moved" }];
    case "implement": {
      const unit = unitOf(state, step.units[0]);
      const work = { commit: step.id, parent: step.tip };
      const change = { work, files: declaredFiles(unit), inspection: inspected() };
      const ms = taskIds(unit).reduce((sum, id) => sum + delays.task(id), 0);
      return [ms, { ...call, ending: { kind: "result", result: done() }, change, unresolved: [] }];
    }
    case "land": {
      const merged = step.units.map((unit) => ({ unit, commit: `${step.id}-${unit}` }));
      const [ms, results] = check(step.checks, merged.at(-1)?.commit as string);
      return [ms, { merged, results, conflicts: [], empty: [], guarded: [] }];
    }
    case "verify": {
      const [ms, results] = check(step.checks, step.commit);
      return [ms, { results }];
    }
    case "review":
      return [delays.review, { ...call, ending: { kind: "result", result: { findings: [], summary: "" } } }];
    default:
      throw new Error(`A run in which all goes well has no ${step.kind} step.`);
  }
}
