// What a workload would take if Stepwell, git and starting a process took no time.
import assert from "node:assert/strict";
import type { Plan } from "../../src/core/plan.ts";
import { settingsWith } from "../simulation/fixtures.ts";
import { smoothly } from "../simulation/smooth.ts";
import { World } from "../simulation/world.ts";
import { JOBS, secondsOf, type Workload } from "./workloads.ts";

/** The real core's schedule, on the virtual clock. */
export function simulatedMs(workload: Workload, plan: Plan): number {
  const { check, review } = workload;
  const settings = settingsWith(
    { jobs: JOBS, review: review !== undefined },
    check === undefined ? [] : ["check"],
  );
  const delays = {
    task: (id: string) => secondsOf(workload, id) * 1000,
    check: (check ?? 0) * 1000,
    review: (review ?? 0) * 1000,
  };
  const world = new World(plan, settings, smoothly(delays)).run();
  assert.equal(world.state.ended?.outcome, "completed");
  return world.now;
}

/** No schedule beats the longest path, or the work shared evenly. A task is checked before its dependants start. */
export function lowerBoundMs({ tasks, check = 0 }: Workload): number {
  const ends: number[] = [];
  for (const { seconds, after } of tasks)
    ends.push(Math.max(0, ...after.map((number) => ends[number - 1] as number)) + seconds + check);
  const work = tasks.reduce((sum, { seconds }) => sum + seconds, 0);
  return Math.max(...ends, work / JOBS) * 1000;
}
