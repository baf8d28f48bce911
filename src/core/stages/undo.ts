import { dependantsOf } from "../schedule.ts";
import { leadTask, openSteps, taskIds, type Unit } from "../state.ts";
import { oneLine } from "../text.ts";
import type { Turn } from "../turn.ts";
import { leaveOut } from "./skipping.ts";

/** The revert is a task like any other, so it passes the same checks. */
export function startUndo(turn: Turn, unit: Unit): void {
  const { t } = turn;
  // What is about to land could rest on this unit, and would not be among the commits to revert.
  for (const { id, kind } of openSteps(turn.state)) if (kind === "land") turn.callOff(id);
  const landed = [unit, ...dependantsOf(unit)].filter((each) => each.commits.length > 0);
  const names = t.some(landed.flatMap(taskIds));
  turn.decide("user", t`Asked to undo task ${names}.`, { unit });
  turn.addTask(
    {
      origin: "undo",
      title: t`Undo ${oneLine(leadTask(unit).title, 60)}`,
      spec: `Take the work of task ${names} out again, and keep all other work.`,
      level: "L0",
    },
    {
      first: true,
      from: { revert: landed.flatMap((each) => each.commits) },
      undoes: landed.map((each) => each.id),
    },
  );
}

/** Only once the revert has landed are the tasks undone. */
export function completeUndo(turn: Turn, revert: Unit): void {
  const [unit, ...landed] = (revert.undoes ?? []).flatMap((id) => turn.state.units.get(id) ?? []);
  if (!unit || unit.commits.length === 0 || revert.commits.length > 1) return;
  const dependants = dependantsOf(unit).filter((each) => each.need !== "skipped" || landed.includes(each));
  leaveOut(turn, unit, turn.t`Undone by the user`, dependants, "undone");
  for (const each of [unit, ...landed]) turn.emit({ type: "undone", unit: each.id });
  turn.emit({ type: "waived", keys: [unit, ...dependants].flatMap(taskIds).map((id) => `task:${id}`) });
}
