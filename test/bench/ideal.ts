// What a workload would take if Stepwell, git and starting a process took no time.
import type { Plan } from "../../src/core/plan.ts";
import { isSettled, taskIds, type Unit } from "../../src/core/state.ts";
import { settingsWith } from "../simulation/fixtures.ts";
import { smoothly } from "../simulation/smooth.ts";
import { type Perform, World } from "../simulation/world.ts";
import type { Workload } from "./workloads.ts";

export interface Ideal {
  /** The real core's schedule, on the virtual clock. */
  simulatedMs: number;
  /** No schedule beats the longest path, or the work shared evenly. */
  lowerBoundMs: number;
  /** The tasks of each unit that gets done. One that waits for a person does not. */
  units: string[][];
}

export function idealOf(workload: Workload, plan: Plan): Ideal {
  const { check, review, jobs, secondsOf } = workload;
  const settings = settingsWith({ jobs, review: review !== undefined }, check === undefined ? [] : ["check"]);
  const smooth = smoothly({
    task: (id) => secondsOf(id) * 1000,
    check: (check ?? 0) * 1000,
    review: (review ?? 0) * 1000,
  });
  // Ticking the plan's file is a step with no agent.
  const perform: Perform = (step, ...rest) =>
    step.kind === "prepare"
      ? { ms: 0, report: { type: "outcome", step: step.id, outcome: { files: [], conflicts: [] } } }
      : smooth(step, ...rest);
  const { state, now } = new World(plan, settings, perform).run();
  const done = [...state.units.values()].filter((unit) => isSettled(unit) && unit.attempts > 0);
  const work = (unit: Unit): number =>
    done.includes(unit) ? taskIds(unit).reduce((sum, id) => sum + secondsOf(id), 0) : 0;
  const ends = new Map<Unit, number>();
  const endOf = (unit: Unit): number => {
    const before = [
      ...unit.dependencies.map((each) => each.unit),
      ...[...state.phases.values()].flatMap(({ waiting, units }) => (waiting.includes(unit) ? units : [])),
    ];
    if (!ends.has(unit)) ends.set(unit, Math.max(0, ...before.map(endOf)) + work(unit));
    return ends.get(unit) as number;
  };
  const total = done.reduce((sum, unit) => sum + work(unit), 0);
  return {
    simulatedMs: now,
    lowerBoundMs: Math.max(...done.map(endOf), total / jobs) * 1000,
    units: done.map(taskIds),
  };
}
