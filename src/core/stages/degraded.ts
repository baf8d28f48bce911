import { gatesOf, isSettled, type State, taskIds, unitOf } from "../state.ts";
import type { Turn } from "../turn.ts";

/** So much has failed that delegating task by task is not working. */
export function wantsWhole(state: State): boolean {
  const { degradeAboveTasks, degradeAtShare } = state.settings.limits;
  const tooMany =
    state.tasks.size > degradeAboveTasks && state.failedTasks.size >= state.tasks.size * degradeAtShare;
  if (!tooMany || state.wholeTaken || state.planning || state.urgent.length > 0) return false;
  const failures = gatesOf(state, "task-failed").filter(
    (gate) => unitOf(state, gate.units?.[0]).commits.length === 0,
  );
  // Other questions about a unit are a person's to answer, and must not be swept away.
  return (
    failures.length > 0 &&
    [...state.gates.values()].every((gate) => !gate.units || gate.kind === "task-failed")
  );
}

/** Once the work in flight has settled, makes one unit of all that has not landed. */
export function takeWhole(turn: Turn): void {
  const { state, t } = turn;
  if (!wantsWhole(state)) return;
  const open = [...state.units.values()].filter(
    (unit) => !isSettled(unit) && unit.need !== "review-landed" && unit.need !== "person",
  );
  if (open.some((unit) => unit.step || unit.need !== "implement")) return;
  const left = open.filter((unit) => unit.commits.length === 0);
  const ids = new Set(left.flatMap(taskIds));
  for (const unit of left) turn.interrupt(unit);
  const tasks = state.plan.tasks.map((task) => task.id).filter((id) => ids.has(id));
  const reason = t`${state.failedTasks.size} of ${state.tasks.size} tasks failed, so one context takes all that is left.`;
  turn.emit({
    type: "units-regrouped",
    dropped: left.map((unit) => unit.id),
    groups: [{ tasks, kind: "whole" }],
    reason,
  });
  turn.emit({ type: "degraded", unit: tasks[0] as string, reason });
}
