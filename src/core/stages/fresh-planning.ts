import type { PlanningEvent } from "../events.ts";
import { gatesOf, openSteps } from "../state.ts";
import type { Step } from "../steps.ts";
import type { Turn } from "../turn.ts";

/** A split is the planner's too, but belongs to its unit. */
export function isPlanningStep({ kind, units }: Step): boolean {
  return units.length === 0 && ["read-plan", "plan", "review-plan", "write-plan"].includes(kind);
}

/** Sends the planner to work again. Whatever it was doing, or was waiting to be told, is dropped. */
export function planAfresh(
  turn: Turn,
  fields: Pick<Extract<PlanningEvent, { type: "planning-began" }>, "stage" | "request" | "from">,
): void {
  const { state } = turn;
  turn.withdraw(gatesOf(state, "before-implementation", "route", "plan-unsound", "replan"));
  for (const { id } of openSteps(state).filter(isPlanningStep)) turn.emit({ type: "step-ended", id });
  turn.emit({
    type: "planning-began",
    purpose: state.approvedAt === undefined ? "revise" : "replan",
    ...fields,
  });
}
