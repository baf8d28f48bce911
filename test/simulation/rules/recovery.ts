// A step runs once, one that is cut short costs nothing, and every ladder has a top.
import { unitOf } from "../../../src/core/state.ts";
import type { Outcomes } from "../../../src/core/steps.ts";
import { type Cause, type EventRule, hold } from "./rule.ts";

const FREE_REWORDINGS = 2;

function endingOf({ input }: Cause): string | undefined {
  return input.type === "outcome" ? (input.outcome as Partial<Outcomes["review"]>).ending?.kind : undefined;
}

export function recoveryRules(): EventRule {
  const started = new Set<string>();
  /** Rungs climbed since a person last did anything. No restart resets these. */
  const rungs = new Map<string, number>();
  const climb = (ladder: string, most: number, rule: string): void => {
    rungs.set(ladder, (rungs.get(ladder) ?? 0) + 1);
    hold((rungs.get(ladder) as number) <= most, rule, ladder);
  };

  return (state, event, cause) => {
    const { limits } = state.settings;
    if (cause.input.type === "request") rungs.clear();
    switch (event.type) {
      case "step-started":
        hold(!started.has(event.step.id), "a step's id is used once", event.step.id);
        hold(
          !state.paused || event.step.kind === "publish" || cause.answer,
          "a paused run starts no work",
          event.step.kind,
        );
        started.add(event.step.id);
        return;
      case "step-ended":
        return hold(state.steps.has(event.id), "a step ends once", event.id);
      case "work-saved": {
        if (cause.step?.kind !== "implement" || cause.input.type !== "outcome") return;
        const { change } = cause.input.outcome as Outcomes["implement"];
        return hold(event.work?.commit === change?.work.commit, "an attempt's edits are kept", event.unit);
      }
      case "attempt-made":
        return hold(endingOf(cause) !== "unavailable", "an outage costs no retry", event.unit);
      case "attempt-failed": {
        hold(
          cause.step && endingOf(cause) !== "unavailable",
          "only a step's own failure costs a retry",
          event.unit,
        );
        const { class: name, free } = event.failure;
        const ladder = `unit ${unitOf(state, event.unit).serial}, class ${name}`;
        if (name === "conflict") return climb(ladder, limits.conflicts + 1, "conflicts have a bound");
        if (free) return climb(`${ladder}, free`, FREE_REWORDINGS, "rewordings have a bound");
        // The first try, its retries, and one each after a failed split and in degraded mode.
        return climb(ladder, limits.retriesPerClass + 3, "retries have a bound");
      }
      case "reviewed":
        if (event.blocking.length === 0) return;
        return climb(
          `unit ${unitOf(state, event.unit).serial}`,
          limits.reworkRounds + 1,
          "rework has a bound",
        );
      case "task-added":
        if (cause.input.type === "request" || event.task.origin !== "repair") return;
        return climb(`phase ${event.task.phase}`, limits.phaseRepairs, "repairs have a bound");
      case "ladder-reset":
      case "budget-raised":
        return hold(cause.input.type === "request", "only a person resets a bound", event.type);
    }
  };
}
