import type { Need } from "../events.ts";
import type { GateKind } from "../gates.ts";
import type { Task } from "../plan.ts";
import { releaseOf } from "../schedule.ts";
import { allowedFor } from "../stages/steering.ts";
import type { State, Unit } from "../state.ts";
import { some } from "../text.ts";
import { addUsage, noUsage } from "../usage.ts";
import type { TaskState, TaskView } from "./types.ts";

const FAILURE_GATES: GateKind[] = ["task-failed", "rework-exhausted"];

/** What a unit is doing, while a step works on it and while it waits for one. */
const NOTES: Record<Exclude<Need, "accepted" | "skipped">, [busy: string, idle: string]> = {
  person: ["waits for you", "waits for you"],
  prepare: ["being prepared", "waits to be prepared"],
  implement: ["being implemented", "waits for an agent"],
  "hand-over": ["being set up for you", "being set up for you"],
  "hand-back": ["being handed back", "being handed back"],
  split: ["being split by the planner", "waits for the planner"],
  debug: ["with the debugger", "waits for the debugger"],
  land: ["being checked", "waits to be checked"],
  probe: ["trying the last good tip", "waits to try the last good tip"],
  "review-first": ["being reviewed", "waits for review"],
  "review-landed": ["landed, being reviewed", "landed, waits for review"],
  revalidate: ["being checked again", "waits to be checked again"],
};

/** A check that Stepwell ran passed on a tree with the unit's work in it. */
export function isVerified(unit: Unit): boolean {
  return unit.evidence.some(
    (each) =>
      each.type === "check" &&
      (each.result.status === "passed" || !!each.result.tests?.passed) &&
      !(each.result.unit !== undefined && unit.provesNothing?.includes(each.result.command)),
  );
}

/** Work that was accepted over a reviewer's objection was reviewed, and has a caveat of its own. */
export function lacksReview(unit: Unit): boolean {
  return (
    !unit.reviewed && unit.level !== "L0" && !unit.findings.some(({ severity }) => severity === "critical")
  );
}

export function isByPerson(unit: Unit): boolean {
  return !!unit.tasks[0]?.byPerson && unit.attempts === 0;
}

function stateOf(state: State, unit: Unit): TaskState {
  const stopped = state.ended?.stoppedAt;
  const [gate] = stopped?.units?.includes(unit.id) ? [stopped] : unit.gates;
  if (unit.need === "accepted" || unit.need === "skipped") return unit.need;
  if (gate && FAILURE_GATES.includes(gate.kind)) return "failed";
  if (unit.need === "review-landed") return "checkpointed";
  if (gate) return "blocked";
  if (unit.need === "revalidate" && unit.commits.length > 0) return "needs_revalidation";
  return unit.startedAt === undefined || state.ended?.outcome === "cancelled" ? "pending" : "running";
}

function noteOn(state: State, unit: Unit, moving: boolean): string {
  if (unit.need === "skipped") return unit.skipped?.reason ?? "";
  if (unit.need === "accepted") {
    if (isByPerson(unit)) return "done by you";
    const lacks = [!isVerified(unit) && "unverified", lacksReview(unit) && "not reviewed"];
    return [unit.commits.length === 0 && "was already done", ...lacks].filter(Boolean).join(", ");
  }
  const [gate] = unit.gates;
  if (gate) return `waits for you (${gate.id})`;
  if (state.ended) return "";
  if (unit.startedAt === undefined && unit.blockers > 0) {
    const tasks = unit.dependencies
      .filter((each) => releaseOf(each.unit) < each.awaits)
      .map((each) => each.unit.id);
    return `waits for ${tasks.length > 0 ? some([...new Set(tasks)], 3) : "an earlier phase"}`;
  }
  if (!moving && unit.need !== "review-landed")
    return unit.startedAt === undefined ? "" : "stopped, with its work kept";
  return NOTES[unit.need][unit.step && moving ? 0 : 1];
}

export function taskView(state: State, task: Task, moving: boolean): TaskView {
  const unit = state.unitOfTask.get(task.id);
  const step = state.steps.get(unit?.step ?? "")?.step;
  return {
    id: task.id,
    title: task.title,
    phase: task.phase,
    state: unit ? stateOf(state, unit) : "accepted",
    note: unit ? noteOn(state, unit, moving) : "ticked in the plan",
    level: unit?.level ?? task.level,
    attempts: step?.kind === "implement" ? step.attempt : (unit?.attempts ?? 0),
    commit: unit?.commits.at(-1) ?? null,
    requires: task.requires,
    summary: unit?.attempt?.summary ?? "",
    lastFailure: unit?.failures.at(-1)?.summary ?? null,
    findings: unit ? [...unit.openFindings, ...unit.findings] : [],
    can: allowedFor(state, unit),
    usage: unit ? addUsage(noUsage(), unit.usage, 1 / unit.tasks.length) : noUsage(),
  };
}
