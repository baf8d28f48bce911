// What must hold between turns.
import assert from "node:assert/strict";
import { next } from "../../src/core/next.ts";
import { isSettled, openSteps, type PhaseState, type State, type Unit } from "../../src/core/state.ts";

export function checkState(state: State): void {
  const steps = openSteps(state);
  const agents = steps.filter(
    (step) => "agent" in step && step.agent && step.kind !== "advise" && step.kind !== "research",
  );
  assert(agents.length <= state.settings.jobs, "no more agents work than there are jobs");
  const checking = next(state).filter((step) => "checks" in step);
  assert(checking.length <= 1, "one step runs checks at a time");
  for (const { id, units } of steps)
    for (const unit of units)
      assert.equal(state.units.get(unit)?.step, id, `a unit is in one step (${unit})`);
  for (const id of state.unitOfTask.keys())
    assert(state.tasks.has(id), `a unit's tasks are in the plan (${id})`);
  for (const gate of state.gates.values())
    for (const unit of gate.units ?? [])
      assert(state.units.get(unit)?.gates.has(gate), `a gate's units exist (${unit})`);
  assert(
    state.ended || state.paused || state.gates.size > 0 || next(state).length > 0,
    "a run is ended, paused, working or asking",
  );
  if (state.ended?.outcome === "completed") checkCompleted(state);
}

function checkCompleted(state: State): void {
  for (const task of state.plan.tasks) {
    const unit = state.unitOfTask.get(task.id);
    assert(unit ? isSettled(unit) : task.done, `a completed run has settled every task (${task.id})`);
    assert(
      !unit ||
        unit.openFindings.length === 0 ||
        (unit.need === "skipped" && (unit.commits.length === 0 || state.waived.has(`task:${task.id}`))),
      `a completed run has no open critical finding (${task.id})`,
    );
  }
  assert.equal(state.audited, state.tip, "a completed run was audited on its tip");
}

/** The index as text. The order of its sets is one of arrival, which a rebuild cannot know. */
export function describeIndex({ schedule, units, phases }: State): string {
  const ids = (items: Iterable<Unit | PhaseState>): string =>
    Array.from(items, (item) => ("id" in item ? item.id : item.phase.id))
      .sort()
      .join();
  const { ready, idle, open, ...sets } = schedule;
  return [
    `open ${open}, ready ${ready.map((unit) => unit.id)}`,
    ...[...idle].flatMap(([need, set]) => (set.size > 0 ? `${need} ${ids(set)}` : [])).sort(),
    ...Object.entries(sets).map(([name, set]) => `${name} ${ids(set)}`),
    ...Array.from(units.values(), (unit) => `${unit.id} blockers ${unit.blockers}`),
    ...Array.from(
      phases,
      ([id, phase]) => `phase ${id}: ${phase.open} ${phase.active} ${ids(phase.toReview)}`,
    ),
  ].join("\n");
}

const INDEX = new Set(["schedule", "dependants", "dependencies", "waiting", "toReview", "unitOfTask"]);

/** All of the state but its index, as text. */
export function describeState(state: State): string {
  return JSON.stringify(state, function (key, value) {
    if (INDEX.has(key) || (key === "units" && "waiting" in this) || (key === "phases" && "serial" in this))
      return;
    return value instanceof Map || value instanceof Set ? [...value] : value;
  });
}
