// A task that produced nothing may be too large. The planner gets one try at cutting it into steps.
import { newTask, type Task } from "../plan.ts";
import { leadTask, type Unit, unitOf } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import { clip } from "../text.ts";
import type { Turn } from "../turn.ts";
import { agentFor, available, wasOut } from "./outages.ts";
import { climb } from "./recovery.ts";

const MOST_STEPS = 5;

export function startSplit(turn: Turn, unit: Unit): boolean {
  const agent = available(turn, agentFor(turn.state, "planner"));
  if (agent) turn.start({ kind: "plan", purpose: "split", units: [unit.id], tip: turn.state.tip, agent });
  return agent !== undefined;
}

export function onSplit(turn: Turn, step: Step<"plan">, { ending, reading }: Outcomes["plan"]): void {
  const { state } = turn;
  const unit = unitOf(state, step.units[0]);
  if (wasOut(turn, step.agent, ending)) return;
  turn.emit({ type: "split-tried", unit: unit.id });
  const whole = leadTask(unit);
  const sound = reading && !reading.problems.some(({ severity }) => severity === "error");
  const steps = sound ? reading.plan.tasks : [];
  const idOf = (index: number): string => `${whole.id}-${index + 1}`;
  const last = steps.at(-1);
  if (
    !last ||
    steps.length < 2 ||
    steps.length > MOST_STEPS ||
    steps.some((_, index) => state.tasks.has(idOf(index)))
  )
    return climb(turn, unit);
  // The task itself stays as the last step, so it keeps its id, its dependants and its approved checks.
  // The planner's own checks are left out: nobody approved them.
  const parts = steps.slice(0, -1).map(
    ({ title, spec, files }, index): Task =>
      newTask({
        ...{
          id: idOf(index),
          title,
          files,
          phase: whole.phase,
          level: unit.level,
          research: whole.research,
          optional: whole.optional,
        },
        spec: `${spec}\n\nThis is step ${index + 1} of ${steps.length} towards task ${whole.id}, ${whole.title}:\n\n${whole.spec}`.trim(),
        requires: index > 0 ? [{ id: idOf(index - 1), gate: "checkpoint" }] : [],
        origin: "split",
        partOf: whole.id,
      }),
  );
  turn.emit({ type: "task-split", task: whole.id, parts });
  const direction = `This task was split, and its earlier steps have landed. What is left: ${last.title}\n${last.spec}`;
  turn.emit({ type: "directed", unit: unit.id, direction: clip(direction.trim(), 4000) });
}
