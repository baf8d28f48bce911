import type { SkipKind } from "../events.ts";
import { translator } from "../language.ts";
import { isSettled, type State, taskIds, type Unit } from "../state.ts";
import { oneLine } from "../text.ts";
import { isByPerson, isVerified, lacksReview } from "./tasks.ts";

/** What a reader must know before trusting the branch. */
export function caveatsOf(state: State): string[] {
  const t = translator(state);
  const units = [...state.units.values()];
  const accepted = units.filter((unit) => unit.need === "accepted" && !isByPerson(unit) && !unit.prepareFrom);
  const leftOut = (kind?: SkipKind): Unit[] =>
    units.filter((unit) => unit.skipped && unit.skipped.kind === kind);
  const ticked = state.plan.tasks.filter((task) => !state.unitOfTask.has(task.id)).map((task) => task.id);
  const about = (found: Unit[], what: string): string[] => {
    const ids = found.flatMap(taskIds);
    if (ids.length === 0) return [];
    return [
      ids.length === 1
        ? t`1 task was ${what}: ${t.some(ids)}.`
        : t`${ids.length} tasks were ${what}: ${t.some(ids)}.`,
    ];
  };
  const commands = (found: Iterable<string>, what: string): string[] =>
    [...found].map((command) => t`“${oneLine(command, 80)}” ${what}.`);
  const excused = (excuse: string): string[] =>
    state.settings.commands.checks
      .map(({ command }) => command)
      .filter((command) => state.excuses.get(command) === excuse);
  const waived = (kind: string): string[] =>
    [...state.waived].filter((key) => key.startsWith(kind)).map((key) => key.slice(kind.length));
  const behind = state.published?.tip === state.tip && state.published.branchAt !== state.tip;
  return [
    ...about(
      accepted.filter((unit) => !isVerified(unit)),
      t`unverified, since no check proved the work`,
    ),
    ...about(
      accepted.filter((unit) => lacksReview(unit)),
      state.settings.review ? t`not reviewed` : t`not reviewed (reviews are off)`,
    ),
    ...(state.settings.review || accepted.length === 0 || accepted.some(lacksReview)
      ? []
      : [t`Reviews were off, so no reviewer judged the phases' direction.`]),
    ...about(leftOut(), t`skipped`),
    ...about(leftOut("undone"), t`undone`),
    ...about(leftOut("not-selected"), t`not selected`),
    ...about(leftOut("by-hand"), t`left for you to try by hand`),
    ...about(
      units.filter((unit) => unit.need === "accepted" && isByPerson(unit)),
      t`done by you, on your word`,
    ),
    ...about(
      state.ended ? units.filter((unit) => unit.commits.length > 0 && !isSettled(unit)) : [],
      t`landed but never accepted, so reviews or their findings are still open`,
    ),
    ...(ticked.length > 0
      ? [
          t`${t.count(ticked.length, "task")} came ticked in the plan, and went unchecked here: ${t.some(ticked)}.`,
        ]
      : []),
    ...state.decisions
      .filter(({ waiver }) => waiver)
      .map(({ id, summary }) => t`Your waiver ${id}: ${oneLine(summary, 300)}`),
    ...about(
      accepted.filter((unit) => unit.findings.some(({ severity }) => severity === "critical")),
      t`accepted with critical findings open`,
    ),
    ...about(
      accepted.filter((unit) => unit.kind === "whole" || unit.degradedReason),
      t`done in degraded mode`,
    ),
    ...commands(
      excused("tolerated"),
      t`failed before the run and still fails; only new failures were stopped`,
    ),
    ...commands(excused("dormant"), t`has not passed yet`),
    ...commands(waived("check:"), t`did not pass the audit, and you waived that`),
    ...commands(state.flaky, t`is flaky: it failed, then passed on the same tree`),
    ...waived("requirement:").map((id) => t`No task covers requirement ${id}, and you waived that.`),
    ...state.vanishedResearch.map(
      (id) => t`Tasks rest on the research decision ${id}, which newer research no longer has.`,
    ),
    ...(behind
      ? [
          t`${state.branch} is behind the run's tip, as it was checked out. Catch it up with “git merge refs/stepwell/${state.run}/tip”. Delivery takes the tip either way.`,
        ]
      : []),
  ];
}
