// Tells a broken machine from broken code, by asking whether the last good tip fails too.
import type { CheckResult } from "../checks.ts";
import type { Failure } from "../events.ts";
import { idleUnits } from "../schedule.ts";
import { type Unit, unitOf } from "../state.ts";
import type { Step } from "../steps.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";
import { describeResults, isRed, nameCommands, projectChecks } from "./commands.ts";
import { countedFailures, fail } from "./recovery.ts";

const SMELLS_OF_MACHINE =
  /ECONNREFUSED|ENOSPC|EADDRINUSE|EAI_AGAIN|ENOTFOUND|connection refused|no space left/i;

/** Trying the tip costs a run of the check, so a first failure gets one only if it looks like the machine's. */
export function suspectEnvironment(turn: Turn, unit: Unit, result: CheckResult, failure: Failure): boolean {
  const doubtful = result.status === "could-not-run" || SMELLS_OF_MACHINE.test(failure.output);
  // The task that mends a red base has no good tip to compare with.
  if (!failure.check || unit.tasks[0]?.origin === "fix-base") return false;
  if (!doubtful && countedFailures(unit).length === 0) return false;
  turn.emit({ type: "failure-suspected", unit: unit.id, failure });
  turn.need(unit, "probe");
  return true;
}

export function startProbe(turn: Turn): boolean {
  const { state } = turn;
  const [unit] = idleUnits(state, "probe");
  if (!unit) return false;
  // If set-up was what failed, there is no check to run: the tip's set-up alone is tried.
  const checks = projectChecks(state, "all").filter((check) => check.command === unit.pending?.check);
  turn.start({ kind: "verify", purpose: "environment", units: [unit.id], commit: state.tip, checks });
  return true;
}

export function onProbed(turn: Turn, step: Step<"verify">, results: CheckResult[]): void {
  const { state, t } = turn;
  const unit = unitOf(state, step.units[0]);
  const failure = unit.pending as Failure;
  const red = results.filter(isRed);
  turn.emit({ type: "checked", purpose: "environment", units: [], results, atTip: false });
  if (red.length === 0) return fail(turn, unit, failure);

  const blamed = [...state.schedule.claiming].filter(
    (each) => each === unit || each.failures.some(({ check }) => check === failure.check),
  );
  turn.emit({ type: "failures-forgiven", check: failure.check ?? "", units: blamed.map((each) => each.id) });
  for (const each of [unit, ...idleUnits(state, "probe")]) turn.need(each, "land");
  turn.ask({
    kind: "environment",
    question: t`${nameCommands(red, t)} now fails on code that it passed before, so the environment has broken. Mend it, then try again.`,
    detail: describeResults(red),
    options: [
      {
        id: "retry",
        label: "Try again",
        detail: "Runs the checks again. No task has lost a retry over this.",
      },
      STOP,
    ],
    recommended: "retry",
  });
}

export const answerEnvironment: AnswerHandler = (turn) =>
  turn.emit({ type: "baseline-settled", settled: false });
