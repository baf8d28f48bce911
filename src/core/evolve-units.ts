import type { Event, Grouping } from "./events.ts";
import { higherLevel, isImported, type Level, type Plan, type Task } from "./plan.ts";
import { changeUnit, rebuildSchedule } from "./schedule.ts";
import { type State, type Unit, unitOf } from "./state.ts";
import { noUsage } from "./usage.ts";

export type UnitEvent = Extract<Event, { unit: string }>;

export function freshLadder(from = 0): Unit["ladder"] {
  return { from, giveUp: false, degraded: false, rounds: 0 };
}

export function evolveUnit(state: State, event: UnitEvent, at: number): void {
  changeUnit(state, unitOf(state, event.unit), (unit) => apply(state, unit, event, at));
}

function apply(state: State, unit: Unit, event: UnitEvent, at: number): void {
  switch (event.type) {
    case "unit-needs":
      unit.need = event.need;
      unit.skipped = undefined;
      if (state.first === unit.id && event.need === "accepted") state.first = undefined;
      return;
    case "work-saved":
      unit.work = event.work;
      return;
    case "attempt-made":
      if (event.byAgent) unit.attempts++;
      Object.assign(unit, { attempt: event.attempt, pending: undefined, disputes: [] });
      Object.assign(unit, { cleared: false, meetsSpecification: false, reviewed: false });
      return;
    case "failure-suspected":
      unit.pending = event.failure;
      return;
    case "attempt-failed":
      unit.pending = event.failure;
      unit.failures.push(event.failure);
      return;
    case "diagnosed":
      Object.assign(unit.ladder, { cause: event.cause, giveUp: event.giveUp });
      return;
    case "directed":
      unit.direction = event.direction;
      return;
    case "decision-cited":
      unit.cited.push(event.decision);
      return;
    case "taken-over":
      unit.takenOver = { inChat: event.inChat, cut: event.cut };
      return;
    case "degraded":
      unit.ladder.degraded = true;
      unit.degradedReason = event.reason;
      return;
    case "unit-failed":
      for (const task of unit.tasks) state.failedTasks.add(task.id);
      return;
    case "ladder-reset":
      unit.ladder = freshLadder(unit.failures.length);
      unit.degradedReason = undefined;
      return;
    case "unit-skipped":
      unit.need = "skipped";
      unit.skipped = { reason: event.reason, because: event.because, kind: event.kind };
      if (state.first === unit.id) state.first = undefined;
      return;
    case "undone":
      Object.assign(unit, { commits: [], unreviewedCommits: [], evidence: [], openFindings: [] });
      Object.assign(unit, { startedAt: undefined, work: undefined, attempt: undefined });
      return;
    case "level-raised":
      unit.level = event.level;
      return;
    case "disputed":
      unit.disputes = event.disputes;
      return;
    case "reviewed": {
      const critical = event.findings.filter((finding) => finding.severity === "critical");
      const passed = critical.length === 0;
      unit.evidence.push({
        type: "review",
        at,
        commit: unit.work?.commit ?? state.tip,
        log: event.log,
        passed,
      });
      unit.findings.push(...event.findings.filter((finding) => finding.severity !== "critical"));
      unit.meetsSpecification = passed;
      unit.reviewed = passed && event.pass === "final";
      unit.reviewedWork[event.pass] = unit.work;
      if (event.pass === "final") unit.unreviewedCommits = [];
      if (event.pass === "final" || !passed) unit.openFindings = critical;
      if (!passed) unit.ladder.rounds++;
      return;
    }
    case "commented":
      unit.openFindings = [...unit.openFindings, ...event.findings];
      unit.comments = [...unit.comments, ...event.findings];
      Object.assign(unit, { reviewed: false, cleared: false, meetsSpecification: false });
      return;
    case "findings-waived":
      unit.findings.push(...unit.openFindings);
      unit.openFindings = [];
      return;
    case "signed-off":
      unit.evidence.push({ type: "sign-off", at, commit: unit.work?.commit ?? state.tip });
      return;
    case "unit-cleared":
      unit.cleared = true;
      return;
    case "invalidated":
      Object.assign(unit, { evidence: [], reviewed: false, cleared: false, meetsSpecification: false });
      unit.unreviewedCommits = [...unit.commits];
      return;
  }
}

export function setPlan(state: State, plan: Plan): void {
  state.plan = plan;
  state.tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  if (isImported(plan)) state.sourceTasks = state.tasks;
  const known = state.phases;
  state.phases = new Map(
    plan.phases.map((phase) => [
      phase.id,
      {
        ...{ checked: false, onCourse: false, handedOff: false, repairs: 0, findings: [] },
        ...{ units: [], waiting: [], open: 0, active: 0, toReview: new Set<Unit>() },
        ...known.get(phase.id),
        phase,
      },
    ]),
  );
}

export function regroup(state: State, dropped: string[], groups: Grouping[]): void {
  const earlier = new Map(dropped.map((id) => [id, unitOf(state, id)]));
  // A level that came from the plan follows the plan. One that the run raised stays with the tasks.
  const raised = new Map<string, Level>();
  for (const unit of earlier.values()) {
    state.units.delete(unit.id);
    for (const task of unit.tasks) state.unitOfTask.delete(task.id);
    if (unit.tasks.every((task) => task.level < unit.level))
      for (const task of unit.tasks) raised.set(task.id, unit.level);
  }
  for (const group of groups) {
    const unit = newUnit(state, group);
    for (const id of group.tasks) unit.level = higherLevel(unit.level, raised.get(id) ?? "L0");
    const before = earlier.get(unit.id);
    // Its history and its edits outlive the regrouping; its retries start again.
    if (before) {
      const { attempts, failures, usage, budgetRaises, work, direction, cited, splitTried } = before;
      Object.assign(unit, { attempts, failures, usage, budgetRaises, work, direction, cited, splitTried });
      unit.ladder.from = failures.length;
    }
    state.units.set(unit.id, unit);
    for (const task of unit.tasks) state.unitOfTask.set(task.id, unit);
    if (group.kind === "whole") state.wholeTaken = true;
  }
  rebuildSchedule(state);
}

function newUnit(state: State, group: Grouping): Unit {
  const tasks = group.tasks.map((id) => state.tasks.get(id) as Task);
  return {
    id: group.tasks[0] as string,
    serial: ++state.counters.units,
    tasks,
    kind: group.kind,
    level: tasks.reduce<Level>((level, task) => higherLevel(level, task.level), "L0"),
    need: tasks.length === 1 && tasks[0]?.byPerson ? "person" : "implement",
    gates: new Set(),
    attempts: 0,
    failures: [],
    ladder: freshLadder(),
    splitTried: false,
    cited: [],
    disputes: [],
    meetsSpecification: false,
    cleared: false,
    reviewedWork: {},
    reviewed: false,
    findings: [],
    openFindings: [],
    comments: [],
    commits: [],
    unreviewedCommits: [],
    evidence: [],
    usage: noUsage(),
    budgetRaises: 0,
    dependants: [],
    dependencies: [],
    phases: [],
    blockers: 0,
    rank: 0,
  };
}
