// Plain values that the random runs, the smooth runs and the benchmark all start from.
import type { Inspection } from "../../src/core/changes.ts";
import type { Plan, Task } from "../../src/core/plan.ts";
import type { ResultOf } from "../../src/core/results.ts";
import {
  type AgentSpec,
  DEFAULT_LIMITS,
  DEFAULT_TASK_BUDGET,
  DEFAULT_TIMEOUTS,
  type Settings,
} from "../../src/core/settings.ts";

export function agentNamed(name: string): AgentSpec {
  return { kind: "command", name, command: name };
}

export function settingsWith(fields: Partial<Settings> = {}, checks: string[] = []): Settings {
  return {
    agents: { default: agentNamed("agent"), roles: {} },
    commands: { setup: [], teardown: [], checks: checks.map((command) => ({ command })), relock: [] },
    detected: { setup: false, checks: false },
    ...{ caches: [], jobs: 4, review: true, independent: false, degraded: false, preapproved: true },
    ...{ profile: "general", workflow: "test-first" },
    ...{ limits: DEFAULT_LIMITS, timeouts: DEFAULT_TIMEOUTS },
    budgets: { task: DEFAULT_TASK_BUDGET, run: {} },
    ...fields,
  };
}

/** Each phase follows the one before. */
export function planOf(tasks: Task[]): Plan {
  const ids = [...new Set(tasks.map((task) => task.phase))];
  const phases = ids.map((id, index) => ({
    ...{ id, title: `Phase ${id}`, text: "" },
    requires: ids.slice(Math.max(0, index - 1), index),
  }));
  return { format: "stepwell", title: "Plan", goal: "Reach the goal.", requirements: [], phases, tasks };
}

export function done(fields: Partial<ResultOf<"implementer">> = {}): ResultOf<"implementer"> {
  return {
    ...{ outcome: "done", summary: "Did it.", confidence: "high", contractChanged: false },
    ...{ resolved: [], decisions: [], tryByHand: [] },
    ...fields,
  };
}

export function inspected(fields: Partial<Inspection> = {}): Inspection {
  return {
    ...{ missing: [], faults: [], thin: [], outside: [], tampering: [], sensitive: [], changesCode: true },
    ...fields,
  };
}
