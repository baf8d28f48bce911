// The ways in which a round of planning begins.
import type { PlanningEvent } from "../events.ts";
import type { Gate } from "../gates.ts";
import { gatesOf, openSteps } from "../state.ts";
import type { Step } from "../steps.ts";
import type { Turn } from "../turn.ts";

type Beginning = Omit<Extract<PlanningEvent, { type: "planning-began" }>, "type" | "route">;

/** A split is the planner's too, but belongs to its unit. */
export function isPlanningStep({ kind, units }: Step): boolean {
  return units.length === 0 && ["read-plan", "plan", "review-plan", "write-plan"].includes(kind);
}

export function beginPlanning(turn: Turn, fields: Beginning): void {
  const { planning, route: earlier } = turn.state;
  // Mid-run, the route that was chosen earlier may be the very thing that failed.
  const route = planning?.route ?? (fields.purpose === "replan" ? undefined : earlier);
  turn.emit({ type: "planning-began", ...fields, route });
}

/** Sends the planner to work again. Whatever it was doing, or was waiting to be told, is dropped. */
export function planAfresh(turn: Turn, fields: Pick<Beginning, "stage" | "request" | "from">): void {
  const { state } = turn;
  turn.withdraw(gatesOf(state, "before-implementation", "route", "plan-unsound", "replan"));
  for (const { id } of openSteps(state).filter(isPlanningStep)) turn.callOff(id);
  beginPlanning(turn, {
    purpose: state.approvedAt === undefined ? "revise" : "replan",
    ...fields,
  });
}

/** `from` is the gate that led here, to be asked again if the new plan does not settle it. */
export function beginReplan(turn: Turn, request: string, from?: Gate): void {
  // Edits that the user made to the files come first, or the planner's version would bury them.
  planAfresh(turn, { stage: "read", request, from });
}

export function beginOptimising(turn: Turn): void {
  const request = [
    "Optimise this imported plan, whose order is mostly just the order in which it was written.",
    "Give each task its files, a check that proves it, its level, its size and only its true dependencies, so that as many as possible can run at once.",
    "Keep every task under its id. Their titles and text are kept for you, so repeat only the headings and fields.",
  ].join(" ");
  beginPlanning(turn, { stage: "draft", purpose: "revise", request, optimising: true });
}

export function replanFrom(turn: Turn, gate: Gate, text: string): void {
  beginReplan(turn, [text, gate.question, gate.detail].filter(Boolean).join("\n\n"), gate);
}
