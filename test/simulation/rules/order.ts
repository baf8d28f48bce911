// A task starts, and a phase ends, only when the plan lets it.
import { declaredOverlap } from "../../../src/core/inspection/paths.ts";
import type { Dependency } from "../../../src/core/plan.ts";
import { declaredFiles, isSettled, phaseOf, type State, type Unit, unitOf } from "../../../src/core/state.ts";
import { type Cause, type EventRule, hold } from "./rule.ts";

function allows(state: State, unit: Unit, { id, gate }: Dependency): boolean {
  if (gate === "phase") return state.phases.get(Number(id))?.handedOff !== false;
  const other = state.unitOfTask.get(id);
  if (!other || other === unit || isSettled(other)) return true;
  return gate === "checkpoint" && other.commits.length > 0 && other.level < "L2";
}

function holderFor(state: State, unit: Unit): Unit | undefined {
  const files = declaredFiles(unit);
  return [...state.units.values()].find(
    (other) =>
      other.startedAt !== undefined &&
      !["accepted", "skipped", "revalidate", "review-landed"].includes(other.need) &&
      declaredFiles(other).some((one) => files.some((file) => declaredOverlap(one, file))),
  );
}

function mayStart(state: State, unit: Unit): void {
  hold(state.clear && state.approvedAt !== undefined, "no agent edits before approval and a clear preflight");
  hold(!isSettled(unit), "a task that is accepted or skipped gets no implementer", unit.id);
  if (unit.startedAt !== undefined) return;
  // One holds all that is left, and added tasks stand outside the plan's order.
  const ordered = unit.kind === "whole" ? [] : unit.tasks.filter((task) => !task.origin);
  for (const task of ordered) {
    const phases = state.phases.get(task.phase)?.phase.requires ?? [];
    for (const each of [
      ...task.requires,
      ...phases.map((id): Dependency => ({ id: `${id}`, gate: "phase" })),
    ])
      hold(allows(state, unit, each), "a task waits for its dependencies", `${task.id} for ${each.id}`);
  }
  if (state.urgent.includes(unit.id)) return;
  hold(!holderFor(state, unit), "two tasks do not hold one file", unit.id);
  for (const other of state.schedule.ready) {
    const before = other.rank > unit.rank || (other.rank === unit.rank && other.serial < unit.serial);
    hold(!before || holderFor(state, other), "the longest path goes first", `${other.id} before ${unit.id}`);
  }
}

function mayHandOff(state: State, phase: number): void {
  const units = state.plan.tasks.flatMap(
    (task) => (task.phase === phase && state.unitOfTask.get(task.id)) || [],
  );
  hold(units.every(isSettled), "a phase is handed off only with all its tasks settled");
  if (units.every((unit) => unit.commits.length === 0)) return;
  const { checked, onCourse } = phaseOf(state, phase);
  const { review, commands } = state.settings;
  hold(
    checked || commands.checks.every(({ paths, when }) => !paths && when !== "phase"),
    "a phase waits for its own checks",
  );
  hold(onCourse || !review, "a phase waits for the review of its direction");
}

function mayAdvance({ input, answer }: Cause): void {
  if (answer) return;
  const { results = [], ending } = input.outcome;
  const green = results.every(({ status }) => status === "passed" || status === "already-failing");
  hold(green && !ending?.result.drift, "a phase that fails or strays needs a repair or a waiver");
}

export const orderRules: EventRule = (state, event, cause) => {
  if (event.type === "step-started" && event.step.kind === "implement")
    mayStart(state, unitOf(state, event.step.units[0]));
  if (event.type === "phase-advanced") mayAdvance(cause);
  if (event.type === "phase-handed-off") mayHandOff(state, event.phase);
};
