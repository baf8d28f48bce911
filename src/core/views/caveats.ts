import { type State, taskIds, type Unit } from "../state.ts";
import { count, oneLine, some } from "../text.ts";
import { isVerified, lacksReview } from "./tasks.ts";

/** What a reader must know before trusting the branch. */
export function caveatsOf(state: State): string[] {
  const units = [...state.units.values()];
  const accepted = units.filter((unit) => unit.need === "accepted");
  const about = (found: Unit[], what: string): string[] => {
    const ids = found.flatMap(taskIds);
    return ids.length > 0
      ? [`${count(ids.length, "task")} ${ids.length === 1 ? "was" : "were"} ${what}: ${some(ids)}.`]
      : [];
  };
  const commands = (found: Iterable<string>, what: string): string[] =>
    [...found].map((command) => `“${oneLine(command, 80)}” ${what}.`);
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
      "unverified, since no check proved the work",
    ),
    ...about(
      accepted.filter((unit) => lacksReview(unit)),
      `not reviewed${state.settings.review ? "" : " (reviews are off)"}`,
    ),
    ...about(
      units.filter((unit) => unit.need === "skipped"),
      "skipped",
    ),
    ...about(
      accepted.filter((unit) => unit.findings.some(({ severity }) => severity === "critical")),
      "accepted with critical findings open",
    ),
    ...about(
      accepted.filter((unit) => unit.kind === "whole" || unit.degradedReason),
      "done in degraded mode",
    ),
    ...commands(
      excused("tolerated"),
      "failed before the run and still fails; only new failures were stopped",
    ),
    ...commands(excused("dormant"), "has not passed yet"),
    ...commands(waived("check:"), "did not pass the audit, and you waived that"),
    ...commands(state.flaky, "is flaky: it failed, then passed on the same tree"),
    ...waived("requirement:").map((id) => `No task covers requirement ${id}, and you waived that.`),
    ...state.vanishedResearch.map(
      (id) => `Tasks rest on the research decision ${id}, which newer research no longer has.`,
    ),
    ...(behind
      ? [
          `${state.branch} is behind the run's tip (refs/stepwell/${state.run}/tip), as it was checked out. Switch away from it, then resume.`,
        ]
      : []),
  ];
}
