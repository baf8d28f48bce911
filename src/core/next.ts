import { isPreflightStep } from "./stages/preflight.ts";
import type { State } from "./state.ts";
import type { Step } from "./steps.ts";

/** The steps that should be in flight. One that is held back keeps its id, and goes on where it was. */
export function next(state: State): Step[] {
  const allowed = (step: Step): boolean => {
    if (state.ended) return step.kind === "publish" || step.kind === "deliver";
    if (state.paused) return step.kind === "publish" && state.clear;
    const clear = state.clear || state.approvedAt === undefined;
    return clear || isPreflightStep(step) || step.kind === "advise" || step.kind === "wait";
  };
  return [...state.steps.values()]
    .filter(({ step, stalled }) => !stalled && allowed(step))
    .map(({ step }) => step);
}
