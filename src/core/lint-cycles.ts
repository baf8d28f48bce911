import type { Phase, Plan, Problem, Task } from "./plan.ts";
import { some } from "./text.ts";

/** A unit of tasks, or a phase's start or end. It waits for each of `waits`. */
interface Node {
  tasks: Task[];
  phase?: Phase;
  waits: Node[];
  order: number;
  low: number;
  /** How many of `waits` the search has followed. */
  followed: number;
  component?: Node;
}

/** One error for each knot of dependencies, naming a shortest cycle in it. */
export function lintCycles(plan: Plan): Problem[] {
  const plain = cyclesIn(graphOf(plan, (task) => task));
  // Merging units could hide a cycle inside one, so it is tried only on a plan that has none.
  if (plain.length > 0 || !plan.tasks.some((task) => task.with)) return plain.map(describe);
  return cyclesIn(graphOf(plan, unitLeaders(plan))).map(describe);
}

function unitLeaders(plan: Plan): (task: Task) => Task {
  const byId = new Map(plan.tasks.map((task) => [task.id, task]));
  const parents = new Map<Task, Task>();
  const leaderOf = (task: Task): Task => {
    const path: Task[] = [];
    let leader = task;
    for (let parent = parents.get(leader); parent; parent = parents.get(leader)) {
      path.push(leader);
      leader = parent;
    }
    for (const member of path) parents.set(member, leader);
    return leader;
  };
  for (const task of plan.tasks) {
    const other = byId.get(task.with ?? "");
    if (other?.phase === task.phase && leaderOf(task) !== leaderOf(other))
      parents.set(leaderOf(task), leaderOf(other));
  }
  return leaderOf;
}

/** Phases are nodes of their own, so that their order costs one edge a task and not one a pair. */
function graphOf(plan: Plan, leaderOf: (task: Task) => Task): Node[] {
  const node = (phase?: Phase): Node => ({ tasks: [], phase, waits: [], order: 0, low: 0, followed: 0 });
  const units = new Map<Task, Node>();
  const byId = new Map<string, Node>();
  for (const task of plan.tasks) {
    const unit = units.get(leaderOf(task)) ?? node();
    units.set(leaderOf(task), unit);
    unit.tasks.push(task);
    byId.set(task.id, unit);
  }
  const phases = new Map(
    plan.phases.map((phase) => [String(phase.id), { start: node(phase), end: node(phase) }]),
  );
  const wait = (from: Node | undefined, to: Node | undefined): void => {
    if (from && to) from.waits.push(to);
  };
  for (const { start, end } of phases.values()) {
    wait(end, start);
    for (const id of start.phase?.requires ?? []) wait(start, phases.get(String(id))?.end);
  }
  for (const unit of units.values()) {
    for (const task of unit.tasks) {
      wait(unit, phases.get(String(task.phase))?.start);
      wait(phases.get(String(task.phase))?.end, unit);
      for (const { id, gate } of task.requires) {
        const other = gate === "phase" ? phases.get(id)?.end : byId.get(id);
        if (other !== unit || id === task.id) wait(unit, other);
      }
    }
  }
  return [...units.values(), ...[...phases.values()].flatMap(({ start, end }) => [start, end])];
}

/** Tarjan's components, with a stack of its own because a chain can be 100,000 tasks long. */
function cyclesIn(nodes: readonly Node[]): Node[][] {
  const unplaced: Node[] = [];
  let order = 0;
  for (const root of nodes) {
    const path = root.order === 0 ? [root] : [];
    for (let node = path.at(-1); node; node = path.at(-1)) {
      if (node.order === 0) {
        node.order = node.low = ++order;
        unplaced.push(node);
      }
      const next = node.waits[node.followed];
      if (next?.order === 0) path.push(next);
      else if (next) {
        if (!next.component) node.low = Math.min(node.low, next.low);
        node.followed++;
      } else {
        path.pop();
        while (node.low === node.order && !node.component) (unplaced.pop() as Node).component = node;
      }
    }
  }
  const seen = new Set<Node | undefined>();
  return nodes.flatMap((node) => {
    if (seen.has(node.component)) return [];
    seen.add(node.component);
    const cycle = shortestCycle(node);
    return cycle ? [cycle] : [];
  });
}

function shortestCycle(start: Node): Node[] | undefined {
  const cameFrom = new Map<Node, Node | undefined>([[start, undefined]]);
  for (const node of cameFrom.keys()) {
    for (const next of node.waits) {
      if (next === start) {
        const cycle: Node[] = [];
        for (let step: Node | undefined = node; step; step = cameFrom.get(step)) cycle.push(step);
        return cycle.reverse();
      }
      if (next.component === start.component && !cameFrom.has(next)) cameFrom.set(next, node);
    }
  }
  return undefined;
}

function describe(cycle: Node[]): Problem {
  const nameOf = ({ phase, tasks }: Node): string => {
    const ids = some(tasks.map((task) => task.id));
    return phase ? `phase ${phase.id}` : tasks.length > 1 ? `(${ids})` : ids;
  };
  const names = cycle.map(nameOf).filter((name, index, all) => name !== all[index - 1]);
  if (names.length > 1 && names.at(-1) === names[0]) names.pop();
  const shown =
    names.length > 12 ? [...names.slice(0, 10), `… ${names.length - 11} more`, names.at(-1)] : names;
  const hints = [
    cycle.some((node) => node.phase) &&
      'A phase waits for its tasks and, unless it has a "requires" line, for the phase before it.',
    cycle.some((node) => node.tasks.length > 1) &&
      'Tasks in brackets are joined by "with", and so run as one.',
  ].filter(Boolean);
  const { file, line } = cycle[0]?.tasks[0] ?? cycle[0]?.phase ?? {};
  const message = [
    `Circular dependency: ${[...shown, names[0]].join(" → ")}. Each waits for the next, so none can start.`,
    ...hints,
    "Remove one of these dependencies.",
  ].join(" ");
  return { severity: "error", file, line, message };
}
