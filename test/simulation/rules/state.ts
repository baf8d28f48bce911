// What must hold between turns.
import { next } from "../../../src/core/next.ts";
import { isSettled, openSteps, type State } from "../../../src/core/state.ts";
import { roleOf } from "../../../src/core/steps.ts";
import type { Repository } from "../repository.ts";
import { hold } from "./rule.ts";

export function checkState(state: State, repository: Repository): void {
  const [steps, wanted] = [openSteps(state), next(state)];
  const agents = steps.filter((step) => roleOf(step) && step.kind !== "advise" && step.kind !== "research");
  hold(agents.length <= state.settings.jobs, "no more agents work than there are jobs");
  hold(wanted.filter((step) => "checks" in step).length <= 1, "one step runs checks at a time");
  hold(!(state.paused || state.ended) || !wanted.some(roleOf), "no agent works on a paused or ended run");
  for (const { id, units } of steps)
    for (const unit of units) hold(state.units.get(unit)?.step === id, "a unit is in one step", unit);
  for (const id of state.unitOfTask.keys()) hold(state.tasks.has(id), "a unit's tasks are in the plan", id);
  for (const { id, done } of state.plan.tasks)
    hold(done || state.unitOfTask.has(id), "every task is ticked or has a unit", id);
  for (const gate of state.gates.values()) {
    for (const id of gate.units ?? []) {
      const unit = state.units.get(id);
      hold(unit?.gates.has(gate), "a gate's units exist", id);
      hold(
        unit.gates.size === 1 && !unit.step,
        "a unit waits for one thing at a time",
        `${id} at ${gate.kind}`,
      );
    }
  }
  hold(
    state.ended || state.paused || state.gates.size > 0 || wanted.length > 0,
    "a run is ended, paused, working or asking",
  );
  if (state.ended?.outcome === "completed") checkCompleted(state, repository);
}

function checkCompleted(state: State, repository: Repository): void {
  for (const unit of state.units.values()) {
    hold(isSettled(unit), "a completed run has settled every task", unit.id);
    const unlanded = unit.need === "skipped" && unit.commits.length === 0;
    hold(unlanded || unit.openFindings.length === 0, "a completed run has no open critical finding", unit.id);
    hold(unit.need === "accepted" || unlanded, "a skipped task has nothing on the branch", unit.id);
  }
  const covering = state.plan.tasks.filter(
    ({ id, done }) => done || state.unitOfTask.get(id)?.need === "accepted" || state.waived.has(`task:${id}`),
  );
  for (const { id } of state.plan.requirements) {
    const met = covering.some((task) => task.covers.includes(id)) || state.waived.has(`requirement:${id}`);
    hold(met, "a completed run has covered or waived every requirement", id);
  }
  hold(state.audited === state.tip, "a completed run was audited on its tip");
  hold(state.published?.tip === state.tip, "a completed run has published its tip");
  for (const { command } of state.settings.commands.checks) {
    const excused = state.excuses.get(command) === "tolerated" || state.waived.has(`check:${command}`);
    hold(
      excused || repository.faults(state.tip, command).length === 0,
      "a completed run passes its checks",
      command,
    );
  }
}
