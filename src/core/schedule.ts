// The index that lets a turn find its next work without walking the plan.
import type { Need } from "./events.ts";
import type { Size } from "./plan.ts";
import { isSettled, type PhaseState, type Release, type Schedule, type State, type Unit } from "./state.ts";

const WEIGHTS: Record<Size, number> = { S: 1, M: 3, L: 8 };

export function emptySchedule(): Schedule {
  return {
    ready: [],
    idle: new Map(),
    claiming: new Set(),
    awaited: new Set(),
    untried: new Set(),
    reviewable: new Set(),
    closing: new Set(),
    open: 0,
  };
}

export function releaseOf(unit: Unit): Release {
  if (isSettled(unit)) return 2;
  return unit.commits.length > 0 && unit.level < "L2" && unit.need !== "revalidate" ? 1 : 0;
}

export function idleUnits(state: State, need: Need): Set<Unit> {
  const { idle } = state.schedule;
  return idle.get(need) ?? (idle.set(need, new Set()).get(need) as Set<Unit>);
}

/** Every change to a unit goes through here, so that the index follows it. */
export function changeUnit(state: State, unit: Unit, change: (unit: Unit) => void): void {
  const before = releaseOf(unit);
  track(state, unit, -1);
  change(unit);
  track(state, unit, 1);
  const after = releaseOf(unit);
  if (after === before) return;
  for (const { unit: dependant, awaits } of unit.dependants) {
    addBlockers(state, dependant, Number(after < awaits) - Number(before < awaits));
  }
}

export function handOff(state: State, phase: PhaseState): void {
  phase.handedOff = true;
  state.schedule.closing.delete(phase);
  for (const unit of phase.waiting) addBlockers(state, unit, -1);
}

function addBlockers(state: State, unit: Unit, amount: number): void {
  if (amount === 0) return;
  track(state, unit, -1);
  unit.blockers += amount;
  track(state, unit, 1);
}

function toggle<Item>(set: Set<Item>, item: Item, present: boolean): void {
  if (present) set.add(item);
  else set.delete(item);
}

/** Enters a unit in the index (1), or takes it out (-1). */
function track(state: State, unit: Unit, sign: 1 | -1): void {
  const { schedule } = state;
  const add = sign > 0;
  const open = !isSettled(unit);
  const started = unit.startedAt !== undefined;
  const blocked = unit.blockers > 0 && !started;
  const movable = open && !blocked && unit.gates.size === 0;
  const idle = movable && !unit.step;
  const landed = unit.need === "review-landed";

  if (idle && unit.need === "implement") {
    const at = readyPosition(schedule.ready, unit);
    if (add) schedule.ready.splice(at, 0, unit);
    else schedule.ready.splice(at, 1);
  } else if (idle) toggle(idleUnits(state, unit.need), unit, add);

  const ownChecks = unit.tasks.some((task) => task.verify.length > 0);
  toggle(schedule.claiming, unit, add && open && started && !landed && unit.need !== "revalidate");
  toggle(schedule.untried, unit, add && started && ownChecks && !unit.provesNothing && !unit.skipped);
  toggle(schedule.awaited, unit, add && idle && landed && unit.dependants.some(({ awaits }) => awaits === 2));
  if (open) schedule.open += sign;
  for (const phase of unit.phases) {
    if (open) phase.open += sign;
    if (movable && !landed) phase.active += sign;
    if (phase === unit.phases.at(-1)) toggle(phase.toReview, unit, add && idle && landed);
    toggle(schedule.reviewable, phase, phase.toReview.size > 0 && phase.active === 0);
    toggle(schedule.closing, phase, phase.open === 0 && !phase.handedOff);
  }
}

/** Work already begun goes first, since it holds files; then the longest remaining path; then plan order. */
function compare(one: Unit, other: Unit): number {
  return (
    Number(one.startedAt !== undefined) - Number(other.startedAt !== undefined) ||
    one.rank - other.rank ||
    other.serial - one.serial
  );
}

function readyPosition(ready: Unit[], unit: Unit): number {
  let [low, high] = [0, ready.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compare(ready[middle] as Unit, unit) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Builds the index from nothing. Only a change to the plan or its units needs this. */
export function rebuildSchedule(state: State): void {
  state.schedule = emptySchedule();
  const units = [...state.units.values()];
  for (const phase of state.phases.values()) {
    Object.assign(phase, { units: [], waiting: [], open: 0, active: 0, toReview: new Set() });
    toggle(state.schedule.closing, phase, !phase.handedOff);
  }
  for (const unit of units) Object.assign(unit, { dependants: [], dependencies: [], blockers: 0 });
  for (const unit of units) link(state, unit);
  rank(units, [...state.phases.values()]);
  for (const unit of units.sort(compare)) track(state, unit, 1);
}

function depend(unit: Unit, dependency: Unit, awaits: Release): void {
  if (dependency === unit) return;
  dependency.dependants.push({ unit, awaits });
  unit.dependencies.push({ unit: dependency, awaits });
  if (releaseOf(dependency) < awaits) unit.blockers++;
}

function link(state: State, unit: Unit): void {
  const phasesNamed = (ids: number[]): PhaseState[] =>
    [...new Set(ids)].flatMap((id) => state.phases.get(id) ?? []);
  unit.phases = phasesNamed(unit.tasks.map((task) => task.phase));
  for (const phase of unit.phases) phase.units.push(unit);
  const whole = state.unitOfTask.get(unit.tasks[0]?.partOf ?? "");
  if (whole) depend(whole, unit, 1);
  // These stand outside the plan's order: one holds all that is left, the others mend or add to the tip.
  if (unit.kind === "whole" || (unit.tasks[0]?.origin && !whole)) return;

  const awaitedPhases = unit.phases.flatMap(({ phase }) => phase.requires);
  for (const { id, gate } of unit.tasks.flatMap((task) => task.requires)) {
    const dependency = state.unitOfTask.get(id);
    if (gate === "phase") awaitedPhases.push(Number(id));
    else if (dependency) depend(unit, dependency, gate === "accepted" ? 2 : 1);
  }
  for (const phase of phasesNamed(awaitedPhases)) {
    phase.waiting.push(unit);
    if (!phase.handedOff) unit.blockers++;
  }
}

/** Longest paths, walking from the end with no recursion: a chain can be as long as the plan. */
function rank(units: Unit[], phases: PhaseState[]): void {
  type Node = Unit | PhaseState;
  const after = (node: Node): Node[] =>
    "waiting" in node ? node.waiting : [...node.dependants.map(({ unit }) => unit), ...node.phases];
  const ranks = new Map<Node, number>();
  const entered = new Set<Node>();
  const stack: Node[] = [...phases, ...units];
  for (let node = stack.at(-1); node; node = stack.at(-1)) {
    if (!entered.has(node)) {
      entered.add(node);
      for (const later of after(node)) if (!entered.has(later)) stack.push(later);
      continue;
    }
    stack.pop();
    if (ranks.has(node)) continue;
    const rest = after(node).reduce((longest, later) => Math.max(longest, ranks.get(later) ?? 0), 0);
    const own = "waiting" in node ? 0 : node.tasks.reduce((sum, task) => sum + WEIGHTS[task.size], 0);
    ranks.set(node, own + rest);
  }
  for (const unit of units) unit.rank = ranks.get(unit) ?? 0;
}

/** Everything that rests on a unit, directly or not, nearest first. Phase order alone does not count. */
export function dependantsOf(unit: Unit): Unit[] {
  const found = new Set([unit]);
  for (const each of found) for (const { unit: dependant } of each.dependants) found.add(dependant);
  found.delete(unit);
  return [...found];
}

/** The weight of the longest chain of units. */
export function criticalPath(state: State): number {
  return [...state.units.values()].reduce((longest, unit) => Math.max(longest, unit.rank), 0);
}
