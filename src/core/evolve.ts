import type { Event, RunCreated } from "./events.ts";
import { addTask, regroup, revisePlan, setPlan } from "./evolve-plan.ts";
import { evolvePlanning } from "./evolve-planning.ts";
import { endUrgency, evolveUnit } from "./evolve-units.ts";
import type { Gate } from "./gates.ts";
import { changeUnit, emptySchedule, handOff } from "./schedule.ts";
import type { Role, Usage } from "./settings.ts";
import { type OpenStep, phaseOf, type Span, type State, type Unit, unitOf } from "./state.ts";
import { roleOf } from "./steps.ts";
import { addUsage, noUsage } from "./usage.ts";

export function initialState({ type: _, groups, opening, ...created }: RunCreated, at: number): State {
  const state: State = {
    ...created,
    intake: opening && {
      ...opening,
      stage: "analysis",
      requirements: [],
      confirmed: false,
      rounds: 0,
      questions: [],
      roundStart: 0,
      newStack: false,
      delegated: false,
    },
    researchFresh: false,
    refreshing: false,
    vanishedResearch: [],
    grants: new Map(),
    usageByRole: {},
    createdAt: at,
    updatedAt: at,
    paused: false,
    clear: false,
    workspace: [],
    tip: created.base.commit,
    adopted: false,
    tasks: new Map(),
    sourceTasks: new Map(),
    units: new Map(),
    unitOfTask: new Map(),
    phases: new Map(),
    schedule: emptySchedule(),
    handoffs: [],
    urgent: [],
    suspects: [],
    failedTasks: new Set(),
    wholeTaken: false,
    replacements: [],
    planNotes: [],
    baseResults: [],
    baselineSettled: false,
    excuses: new Map(),
    atTip: new Map(),
    passes: new Map(),
    auditResults: [],
    flaky: new Set(),
    steps: new Map(),
    spans: [],
    gates: new Map(),
    gatesByKind: new Map(),
    advice: new Map(),
    decisions: [],
    waived: new Set(),
    permissions: new Map(),
    outages: new Map(),
    usage: noUsage(),
    budgetRaises: 0,
    counters: { steps: 0, gates: 0, units: 0, added: {} },
  };
  setPlan(state, created.plan);
  regroup(state, [], groups);
  return state;
}

/** Folds one fact into the state, in place. It holds no policy, and never changes the event. */
export function evolve(state: State, event: Event, at: number): void {
  state.updatedAt = at;
  if ("unit" in event) evolveUnit(state, event, at);
  else evolveRun(state, event, at);
}

function changeUnits(state: State, ids: string[] | undefined, change: (unit: Unit) => void): void {
  for (const id of ids ?? []) changeUnit(state, unitOf(state, id), change);
}

function evolveRun(state: State, event: Exclude<Event, { unit: string }>, at: number): void {
  switch (event.type) {
    case "run-created":
    case "noted":
    case "step-restarted":
      return;
    case "preapproved":
      state.settings = { ...state.settings, preapproved: true };
      return;
    case "plan-approved":
      state.approvedAt = at;
      return;
    case "plan-proposed":
      state.proposedPlan = { plan: event.plan, digest: event.digest };
      return;
    case "plan-seen":
      if (event.followed) state.source = { path: event.path ?? state.source.path, digest: event.digest };
      else state.declinedDigest = event.digest;
      state.proposedPlan = undefined;
      state.planFiles = event.files ?? state.planFiles;
      return;
    case "plan-revised":
      revisePlan(state, event);
      state.audited = undefined;
      return;
    case "task-added":
      addTask(state, event.task);
      changeUnits(state, [event.task.id], (unit) => {
        Object.assign(unit, { prepareFrom: event.from, undoes: event.undoes });
        if (event.from) unit.need = "prepare";
      });
      if (event.first) state.urgent.push(event.task.id);
      state.audited = undefined;
      return;
    case "task-split": {
      const tasks = state.plan.tasks.flatMap((task) =>
        task.id === event.task ? [...event.parts, task] : task,
      );
      setPlan(state, { ...state.plan, tasks });
      regroup(
        state,
        [event.task],
        [...event.parts.map(({ id }) => id), event.task].map((id) => ({ tasks: [id] })),
      );
      return;
    }
    case "units-regrouped":
      regroup(state, event.dropped, event.groups);
      return;
    case "commands-proposed":
      state.proposedCommands = event.commands;
      return;
    case "commands-changed":
      state.settings = { ...state.settings, commands: event.commands };
      return;
    case "command-replaced":
      state.replacements.push({ command: event.command, by: event.by });
      return;
    case "run-paused":
      state.paused = true;
      return;
    case "run-resumed":
      Object.assign(state, { paused: false, ended: undefined, delivery: undefined, audited: undefined });
      return;
    case "run-ended":
      state.ended = { outcome: event.outcome, at, stoppedAt: event.stoppedAt };
      state.paused = false;
      return;
    case "preflight-due":
      Object.assign(state, { clear: false, researchFresh: false });
      return;
    case "preflight-cleared":
      Object.assign(state, { clear: true, workspace: event.findings });
      return;
    case "baseline-settled":
      state.baselineSettled = event.settled;
      return;
    case "checks-excused":
      for (const command of event.commands) state.excuses.set(command, event.excuse);
      return;
    case "step-started": {
      const { step } = event;
      state.counters.steps++;
      state.steps.set(step.id, { step, since: at, elapsed: 0, stalled: false });
      changeUnits(state, step.units, (unit) => {
        unit.step = step.id;
        if (step.kind === "implement" || step.kind === "prepare" || step.kind === "hand-over")
          unit.startedAt ??= step.tip;
      });
      return;
    }
    case "step-ended": {
      const open = state.steps.get(event.id) as OpenStep;
      const { step } = open;
      if (step.kind !== "publish") state.spans.push(spanOf(open, event, at));
      state.steps.delete(event.id);
      changeUnits(state, step.units, (unit) => {
        unit.step = undefined;
      });
      if (event.usage) charge(state, roleOf(step), step.units, event.usage);
      return;
    }
    case "spent":
      charge(state, event.role, event.units, event.usage);
      return;
    case "step-stalled":
      (state.steps.get(event.id) as OpenStep).stalled = true;
      return;
    case "stalls-lifted":
      for (const open of state.steps.values()) open.stalled = false;
      return;
    case "time-passed":
      for (const open of state.steps.values())
        if (event.steps.includes(open.step.id)) open.elapsed += event.ms;
      return;
    case "gate-opened": {
      const { gate } = event;
      state.counters.gates++;
      state.gates.set(gate.id, gate);
      state.gatesByKind.set(gate.kind, (state.gatesByKind.get(gate.kind) ?? new Set<Gate>()).add(gate));
      changeUnits(state, gate.units, (unit) => unit.gates.add(gate));
      return;
    }
    case "gate-closed": {
      const gate = state.gates.get(event.id) as Gate;
      state.gates.delete(gate.id);
      state.gatesByKind.get(gate.kind)?.delete(gate);
      changeUnits(state, gate.units, (unit) => unit.gates.delete(gate));
      return;
    }
    case "advice-given":
      state.advice.set(event.gate, event);
      return;
    case "decision-logged":
      state.decisions.push(event.decision);
      return;
    case "waived":
      for (const key of event.keys) state.waived.add(key);
      return;
    case "permission-answered":
      state.permissions.set(event.key, { allowed: event.allowed, reason: event.reason });
      return;
    case "permission-granted":
      state.grants.set(event.action, event.scope);
      return;
    case "context-reported": {
      const open = state.steps.get(event.step) as OpenStep;
      open.context = event.remaining;
      open.leastContext = Math.min(open.leastContext ?? 1, event.remaining);
      if (event.low) state.contextWarning = { units: open.step.units, remaining: event.remaining, at };
      return;
    }
    case "failures-forgiven":
      changeUnits(state, event.units, (unit) => {
        const { failures, ladder } = unit;
        unit.failures = failures.filter(({ check }, index) => index < ladder.from || check !== event.check);
        unit.pending = undefined;
      });
      return;
    case "suspects-narrowed":
      state.suspects = event.units;
      return;
    case "checked":
      recordChecks(state, event, at);
      return;
    case "landed":
      for (const { unit: id, commit } of event.commits) {
        state.tip = commit;
        endUrgency(state, id);
        changeUnits(state, [id], (unit) => {
          unit.commits.push(commit);
          if (!unit.reviewed) unit.unreviewedCommits.push(commit);
          unit.evidence.push({ type: "diff", at, commit });
          Object.assign(unit, { work: undefined, reviewedWork: {} });
        });
      }
      return;
    case "tip-adopted":
      Object.assign(state, { tip: event.tip, adopted: true });
      state.published = { tip: "", branchAt: event.theirs };
      return;
    case "published":
      state.published = { tip: event.tip, branchAt: event.branchAt };
      return;
    case "phase-advanced":
      phaseOf(state, event.phase)[event.passed === "checks" ? "checked" : "onCourse"] = true;
      return;
    case "phase-findings":
      phaseOf(state, event.phase).findings.push(...event.findings);
      return;
    case "phase-repairs":
      phaseOf(state, event.phase).repairs = event.repairs;
      return;
    case "phase-handed-off":
      handOff(state, phaseOf(state, event.phase));
      state.handoffs.push(state.counters.steps);
      return;
    case "audited":
      state.audited = event.tip;
      return;
    case "agent-out":
      state.outages.set(event.agent, { since: at, until: event.until, count: event.count });
      return;
    case "agent-back":
      state.outages.delete(event.agent);
      return;
    case "budget-raised":
      if (event.units.length === 0) state.budgetRaises++;
      changeUnits(state, event.units, (unit) => unit.budgetRaises++);
      return;
    case "delivered":
      state.delivery = { how: event.how, ok: event.ok, message: event.message };
      state.squashed = event.squashed ?? state.squashed;
      return;
    default:
      evolvePlanning(state, event);
  }
}

export function spanOf(
  { step, since, leastContext }: OpenStep,
  { slot, usage }: Pick<Span, "slot" | "usage">,
  at: number,
): Span {
  // The clock may have been put back meanwhile.
  const until = Math.max(since, at);
  const { id, kind, units, phase } = step;
  const purpose = "purpose" in step ? step.purpose : undefined;
  return { id, kind, units, phase, purpose, role: roleOf(step), since, until, slot, usage, leastContext };
}

function recordChecks(state: State, event: Extract<Event, { type: "checked" }>, at: number): void {
  const { purpose, results } = event;
  if (purpose === "baseline" && state.tip === state.base.commit) state.baseResults = results;
  if (purpose === "audit") state.auditResults = results;
  for (const result of results) {
    if (result.status === "passed") state.passes.set(result.key, result);
    if (result.flaky) state.flaky.add(result.command);
    if (!event.atTip || result.unit !== undefined) continue;
    state.atTip.set(result.command, result);
    // An excuse is for the failures that were seen when it was given, and this result replaces them.
    if (result.status !== "already-failing") state.excuses.delete(result.command);
  }
  changeUnits(state, event.units, (unit) => {
    const relevant = results.filter((result) => (result.unit ?? unit.id) === unit.id);
    if (purpose === "before") {
      unit.provesNothing = relevant.filter(({ status }) => status === "passed").map(({ command }) => command);
    } else for (const result of relevant) unit.evidence.push({ type: "check", at, purpose, result });
  });
}

function charge(state: State, role: Role | undefined, units: string[], usage: Usage): void {
  addUsage(state.usage, usage);
  if (role) state.usageByRole[role] = addUsage(state.usageByRole[role] ?? noUsage(), usage);
  for (const id of units) addUsage(unitOf(state, id).usage, usage, 1 / units.length);
}
