import type { CheckResult } from "../checks.ts";
import { type Translator, translator } from "../language.ts";
import type { Requirement, Task } from "../plan.ts";
import { isDelivered } from "../stages/audit.ts";
import { ownChecks } from "../stages/commands.ts";
import type { State, Unit } from "../state.ts";
import { shortCommit } from "../text.ts";
import { CHECK_WORDS } from "./history.ts";
import { code, plain } from "./markdown.ts";
import { isVerified, latestChecks } from "./tasks.ts";

export type Verdict = "proved" | "nothing-broke" | "unvouched" | "not-met";

function describeVerdict(t: Translator, verdict: Verdict): string {
  return {
    proved: t`each task has a check of its own that failed before and passes now`,
    "nothing-broke": t`**not proved**: the checks show only that nothing broke`,
    unvouched: t`**not proved**: no check vouches for it`,
    "not-met": t`**not met**`,
  }[verdict];
}

/** One of the unit's own checks that passed before its change too. */
export function provesNothing(unit: Unit, result: CheckResult): boolean {
  return result.unit !== undefined && !!unit.provesNothing?.includes(result.command);
}

export function passedChecks(t: Translator, unit: Unit): string[] {
  return latestChecks(unit).map((result) => {
    const outcome = `${code(result.command)} ${t.word(CHECK_WORDS[result.status])}`;
    return provesNothing(unit, result) ? t`${outcome} (proves nothing)` : outcome;
  });
}

export function reviewOf(t: Translator, unit: Unit): string {
  const signed = unit.evidence.some(({ type }) => type === "sign-off") ? t`, signed off` : "";
  const reworks = unit.evidence.filter((each) => each.type === "review" && !each.passed).length;
  if (unit.reviewed)
    return (reworks > 0 ? t`passed after ${t.count(reworks, "rework")}` : t.word("passed")) + signed;
  return (reworks > 0 ? t`critical findings` : unit.level === "L0" ? t`none (L0)` : t`none`) + signed;
}

export function commitsOf(unit: Unit | undefined): string {
  return unit?.commits.map((commit) => code(shortCommit(commit))).join(" ") ?? "";
}

export function coveringTasks({ plan }: State): Map<string, Task[]> {
  const covering = new Map<string, Task[]>(plan.requirements.map(({ id }) => [id, []]));
  for (const task of plan.tasks) for (const id of task.covers) covering.get(id)?.push(task);
  return covering;
}

/** The project's checks passed before the work too, so they show only that nothing broke. */
export function verdictOn(state: State, tasks: Task[]): Verdict {
  const units = tasks.map((task) => state.unitOfTask.get(task.id));
  if (tasks.length === 0 || !tasks.every((task) => isDelivered(state, task))) return "not-met";
  const failing = new Set(
    state.auditResults.filter(({ status }) => status !== "passed").map(({ command }) => command),
  );
  const proves = (unit?: Unit): boolean =>
    !!unit?.provesNothing &&
    ownChecks(state, unit).some(
      ({ command }) => !unit.provesNothing?.includes(command) && !failing.has(command),
    );
  if (units.every(proves)) return "proved";
  return units.every((unit) => unit && isVerified(unit)) ? "nothing-broke" : "unvouched";
}

export function weakRequirements(state: State): string[] {
  const t = translator(state);
  const verdicts = [...coveringTasks(state)]
    .filter(([, tasks]) => tasks.length > 0)
    .map(([id, tasks]) => ({ id: plain(id), verdict: verdictOn(state, tasks) }));
  return verdicts
    .filter(({ verdict }) => verdict !== "proved")
    .map(({ id, verdict }) => t`Requirement ${id} is ${describeVerdict(t, verdict)}.`);
}

export function requirementRows(state: State): string[][] {
  const t = translator(state);
  const covering = coveringTasks(state);
  const evidence = (task: Task): string => {
    const unit = state.unitOfTask.get(task.id);
    if (!unit) return t`ticked in the plan, not verified here`;
    if (!isDelivered(state, task)) return `**${unit.need === "skipped" ? t.word("skipped") : t`not done`}**`;
    return t`${isVerified(unit) ? t.clauses(passedChecks(t, unit)) : t`**unverified**`}; review: ${reviewOf(t, unit)}`;
  };
  return state.plan.requirements.map(({ id, priority, text }: Requirement) => {
    const tasks = covering.get(id) ?? [];
    return [
      t`${plain(id)} (${t.word(priority)}): ${plain(text)}`,
      describeVerdict(t, verdictOn(state, tasks)),
      t.list(tasks.map((task) => `${plain(task.id)} ${commitsOf(state.unitOfTask.get(task.id))}`.trim())),
      tasks.map((task) => t`${plain(task.id)}: ${evidence(task)}`).join(t`. `) || t`**No task covers it**`,
    ];
  });
}
