import type { SkipKind } from "../events.ts";
import type { GateOption } from "../gates.ts";
import type { Translator } from "../language.ts";
import { dependantsOf } from "../schedule.ts";
import { isSettled, leadTask, taskIds, type Unit, unitOf } from "../state.ts";
import type { Turn } from "../turn.ts";

/** Dependants that cannot be done without the unit. What has landed stands. */
function stranded(unit: Unit): Unit[] {
  return unit.commits.length > 0
    ? []
    : dependantsOf(unit).filter((each) => !isSettled(each) && each.commits.length === 0);
}

export function skipOptions(t: Translator, unit: Unit): GateOption[] {
  const strands = stranded(unit).flatMap(taskIds);
  const waiver = t`The report shows your waiver.`;
  if (unit.commits.length > 0) {
    const risk = t`What it landed stays on the branch unmended. To take that out, undo the task instead.`;
    return [{ id: "skip", label: "Leave it as it landed", detail: t`Gives up mending it. ${waiver}`, risk }];
  }
  if (strands.length === 0)
    return [{ id: "skip", label: "Skip it", detail: t`Nothing waits for it. ${waiver}` }];
  return [
    { id: "skip", label: "Skip it", detail: t`Also skips what depends on it: ${t.some(strands)}. ${waiver}` },
    {
      id: "skip-alone",
      label: "Skip only this task",
      detail: t`Runs ${t.some(strands)} without it.`,
      risk: "They may fail for want of it.",
      when: "They only came after it, and do not need it.",
    },
  ];
}

/** The user's waiver of a unit. */
export function skip(turn: Turn, id: string | undefined, withDependants: boolean): void {
  const { t } = turn;
  const unit = unitOf(turn.state, id);
  if (unit.commits.length > 0) {
    // Its code is on the branch, so it cannot read as skipped.
    turn.interrupt(unit);
    turn.waive(t`Left task ${t.some(taskIds(unit))} as it had landed, unmended.`, { unit });
    turn.emit({ type: "work-saved", unit: unit.id });
    turn.emit({ type: "findings-waived", unit: unit.id });
    return turn.need(unit, "accepted");
  }
  const others = withDependants ? stranded(unit) : [];
  const [own, strands] = [t.some(taskIds(unit)), t.some(others.flatMap(taskIds))];
  turn.decide("user", strands ? t`Skipped task ${own}, which strands ${strands}.` : t`Skipped task ${own}.`, {
    unit,
  });
  turn.emit({ type: "waived", keys: [unit, ...others].flatMap(taskIds).map((task) => `task:${task}`) });
  leaveOut(turn, unit, t`Skipped by the user`, others);
  // With the mending skipped, the question of what to do about a red base is open again.
  if (leadTask(unit).origin === "fix-base") turn.emit({ type: "baseline-settled", settled: false });
}

/** An optional unit that fails asks nobody, unless it would strand work that is not optional. */
export function dropIfOptional(turn: Turn, unit: Unit): boolean {
  const others = stranded(unit);
  const optional = [unit, ...others].every((each) => each.tasks.every((task) => task.optional));
  if (!optional || unit.commits.length > 0) return false;
  leaveOut(turn, unit, turn.t`Optional, and it failed`, others);
  return true;
}

export function leaveOut(turn: Turn, unit: Unit, reason: string, dependants: Unit[], kind?: SkipKind): void {
  for (const each of [...dependants, unit]) {
    turn.interrupt(each);
    const why = each === unit ? { reason } : { reason: turn.t`Depends on ${unit.id}`, because: unit.id };
    turn.emit({ type: "unit-skipped", unit: each.id, kind, ...why });
  }
}
