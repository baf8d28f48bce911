// Budgets hold, and time is told right whatever the clock does.
import type { Budget, Usage } from "../../../src/core/settings.ts";
import { roleOf } from "../../../src/core/steps.ts";
import { type EventRule, hold } from "./rule.ts";

const DAY_MS = 86_400_000;
/** A tick credits its whole interval to a step that began within it. */
const TICK_MS = 30_000;
const MEASURES = ["dispatches", "minutes", "tokens", "cost", "requests"] as const;

function within(used: Usage, allowed: (measure: keyof Budget) => number): boolean {
  return MEASURES.every((measure) => (used[measure] ?? 0) < allowed(measure));
}

export function spendingRules(): EventRule {
  const began = new Map<string, number>();
  const ticked = new Map<string, number>();
  const outages = new Map<string, { since: number; until: number }>();

  return (state, event, { at, awake, step: reported }) => {
    switch (event.type) {
      case "step-started": {
        const { step } = event;
        began.set(step.id, awake);
        if (step.kind === "wait") hold(step.until - at <= DAY_MS, "no wait is longer than a day");
        if (!roleOf(step) || step.kind === "advise") return;
        const { run, task } = state.settings.budgets;
        hold(
          within(
            state.usage,
            (each) => (run[each] ?? task[each] * (state.tasks.size + 1)) * (state.budgetRaises + 1),
          ),
          "no agent is called past the run's budget",
        );
        const unit = step.phase === undefined ? state.units.get(step.units[0] ?? "") : undefined;
        hold(
          !unit || within(unit.usage, (each) => task[each] * unit.tasks.length * (unit.budgetRaises + 1)),
          "no agent is called past a task's budget",
          unit?.id,
        );
        const { since = 0, until = 0 } = outages.get(step.agent.name) ?? {};
        return hold(at < since || until <= at, "an agent that is out is not called", step.agent.name);
      }
      case "time-passed":
        for (const id of event.steps) ticked.set(id, (ticked.get(id) ?? 0) + event.ms);
        return;
      case "step-ended": {
        const ms = Math.round((event.usage?.minutes ?? 0) * 60_000);
        const most = awake - (began.get(event.id) ?? 0) + TICK_MS;
        hold(ms <= most, "time asleep is not charged", event.id);
        const calledOff = reported?.id !== event.id;
        return hold(
          !calledOff || ms >= (ticked.get(event.id) ?? 0),
          "a step that is called off is charged its time",
        );
      }
      case "agent-out":
        outages.set(event.agent, { since: at, until: event.until });
        return;
      case "agent-back":
        outages.delete(event.agent);
        return;
      case "research-expired":
        return hold((state.research?.expiresAt ?? at + 1) <= at, "research lasts until its date");
    }
  };
}
