// The course of a round of planning: read the user's edits, draft, review, write the files.
import type { Gate, GateKind } from "../gates.ts";
import { gatesOf, hasGate, openSteps } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import type { Turn } from "../turn.ts";
import { startRole } from "./consulting.ts";
import { follow } from "./follow.ts";
import { isPlanningStep } from "./fresh-planning.ts";
import { askAgain } from "./lifecycle.ts";
import { askAboutEdits } from "./plan-edits.ts";

const HOLDS: GateKind[] = [
  "route",
  "plan-unsound",
  "replan",
  "plan-changed",
  "agent-unavailable",
  "check-cannot-run",
  "fault",
];

export function advancePlanning(turn: Turn): void {
  const { state } = turn;
  const { planning } = state;
  if (!planning || hasGate(state, ...HOLDS) || gatesOf(state, "budget").some((gate) => !gate.units)) return;
  if (openSteps(state).some((step) => isPlanningStep(step) || step.kind === "restore")) return;
  if (planning.stage === "read") turn.start({ kind: "read-plan", units: [] });
  else if (planning.stage === "write") turn.start({ kind: "write-plan", units: [] });
  else if (planning.stage === "review") startRole(turn, "reviewer", { kind: "review-plan" });
  else startRole(turn, "planner", { kind: "plan", purpose: planning.purpose });
}

export function onPlanRead(turn: Turn, _step: Step, { edited }: Outcomes["read-plan"]): void {
  const { state } = turn;
  const question = edited && askAboutEdits(turn, edited);
  // Before approval there is nothing to lose by following: the approval gate comes next.
  if (question && state.approvedAt === undefined && state.proposedPlan?.digest === edited.digest) {
    follow(turn, state.proposedPlan.plan);
    turn.emit({ type: "plan-seen", digest: edited.digest, followed: true });
    turn.emit({ type: "risks-noted", risks: edited.warnings });
  } else if (question) return turn.ask(question);
  turn.emit(
    state.planning?.request === undefined
      ? { type: "planning-ended" }
      : { type: "planning-moved", stage: "draft" },
  );
}

export function onPlanWritten(
  turn: Turn,
  _step: Step,
  { path, digest, files, replaced }: Outcomes["write-plan"],
): void {
  if (replaced) {
    const text = turn.t`You edited the plan's files while the planner worked. Those edits are not in this plan; they are saved in ${replaced}`;
    turn.emit({ type: "noted", text, units: [] });
    turn.emit({ type: "risks-noted", risks: [text, ...turn.state.planRisks], notes: turn.state.planNotes });
  }
  const from = turn.state.planning?.from;
  turn.emit({ type: "plan-seen", digest, followed: true, path, files });
  // A unit that the new plan changed has started afresh, and a phase is judged again. Only an untouched unit still fails.
  const unit = turn.state.units.get(from?.units?.[0] ?? "");
  endPlanning(turn, unit?.startedAt === undefined ? undefined : from);
}

export function endPlanning(turn: Turn, from: Gate | undefined): void {
  turn.emit({ type: "planning-ended" });
  const stands = (id: string): boolean => {
    const unit = turn.state.units.get(id);
    return unit?.need === "implement" && !unit.step && unit.gates.size === 0;
  };
  if (from && (from.units ?? []).every(stands)) askAgain(turn, from);
}
