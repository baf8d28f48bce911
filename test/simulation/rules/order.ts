// A task starts only when the plan lets it.
import { declaredOverlap } from "../../../src/core/inspection/paths.ts";
import type { Dependency } from "../../../src/core/plan.ts";
import { declaredFiles, isSettled, type State, type Unit, unitOf } from "../../../src/core/state.ts";
import { type EventRule, hold } from "./rule.ts";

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

export const orderRules: EventRule = (state, event) => {
  if (event.type === "step-started" && event.step.kind === "implement")
    mayStart(state, unitOf(state, event.step.units[0]));
  if (event.type === "phase-handed-off") {
    const open = state.plan.tasks.find(({ id, phase }) => {
      const unit = state.unitOfTask.get(id);
      return phase === event.phase && unit && !isSettled(unit);
    });
    hold(!open, "a phase is handed off only with all its tasks settled", open?.id);
  }
};
