// Runs the named measurements, or all of them, and prints their tables as Markdown.
import { execFileSync } from "node:child_process";
import os from "node:os";
import { loadPlan } from "../../src/host/plan-source.ts";
import { SHAPES } from "../simulation/shapes.ts";
import { lowerBoundMs, simulatedMs } from "./ideal.ts";
import { measureCore } from "./scale.ts";
import { type Programs, Trial } from "./trial.ts";
import { WORKLOADS, type Workload } from "./workloads.ts";

const STATUS_SAMPLES = 15;

const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
const millis = (ms: number): string => `${ms.toFixed(0)} ms`;
const figure = (count: number): string => count.toLocaleString("en");
const median = (values: number[]): number =>
  values.toSorted((one, other) => one - other)[values.length >> 1] as number;
const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

function heading(...names: string[]): void {
  console.log();
  row(...names);
  row(...names.map(() => "---"));
}

async function timeWorkload(programs: Programs, workload: Workload): Promise<void> {
  const { name, files, tasks, warm, serial } = workload;
  const trial = new Trial(programs, workload);
  try {
    const simulated = simulatedMs(workload, (await loadPlan(trial.plan, { independent: false })).plan);
    for (const pool of warm ? [", cold", ", warm"] : [""]) {
      const { wallMs, checkRuns, gapsMs } = trial.run();
      row(
        ...[`\`${name}\`${pool}`, figure(files), tasks.length, seconds(wallMs), seconds(simulated)],
        simulated > 0 ? (wallMs / simulated).toFixed(2) : "–",
        millis((wallMs - simulated) / tasks.length),
        ...[seconds(lowerBoundMs(workload)), checkRuns, serial ? millis(median(gapsMs)) : "–"],
      );
    }
  } finally {
    trial.remove();
  }
}

function timeStatus(programs: Programs): void {
  const trial = new Trial(programs, WORKLOADS.find(({ name }) => name === "wide") as Workload);
  try {
    trial.run();
    // In turns, so that a change in the machine's load falls on both.
    const pairs = Array.from({ length: STATUS_SAMPLES }, () => ({
      status: trial.node(programs.cli, "status").ms,
      bare: trial.node("-e", "0").ms,
    }));
    const [status, bare] = [median(pairs.map((pair) => pair.status)), median(pairs.map((pair) => pair.bare))];
    heading("`stepwell status`", "`node -e 0`", "Ratio");
    row(millis(status), millis(bare), (status / bare).toFixed(2));
  } finally {
    trial.remove();
  }
}

function timeCore(): void {
  // Otherwise the first row would pay for the compiler.
  measureCore("chain", 1000);
  heading("Plan", "Tasks", "Events", "One turn", "Replay", "The run's view");
  for (const shape of Object.keys(SHAPES) as (keyof typeof SHAPES)[]) {
    for (const tasks of [1000, 10_000]) {
      const { events, microsecondsPerTurn, replayMs, viewMs } = measureCore(shape, tasks);
      row(
        shape,
        figure(tasks),
        figure(events),
        `${microsecondsPerTurn.toFixed(0)} µs`,
        millis(replayMs),
        millis(viewMs),
      );
    }
  }
}

function describeMachine(): string {
  const git = execFileSync("git", ["--version"], { encoding: "utf8" }).trim();
  const load = os.loadavg()[0]?.toFixed(1);
  return `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${os.type()}, Node ${process.versions.node}, ${git}, load ${load} at the start.`;
}

/** Returns the exit status. */
export async function main(programs: Programs, names: string[]): Promise<number> {
  const known = [...WORKLOADS.map(({ name }) => name), "status", "core"];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    console.error(`There is no workload “${unknown}”. Choose from: ${known.join(", ")}.`);
    return 2;
  }
  const wanted = (name: string): boolean => names.length === 0 || names.includes(name);
  const workloads = WORKLOADS.filter(({ name }) => wanted(name));
  console.log(describeMachine());
  if (workloads.length > 0)
    heading(
      "Workload",
      "Files",
      "Tasks",
      "Wall",
      "Simulated",
      "Ratio",
      "Overhead per task",
      "Lower bound",
      "Check runs",
      "Agent to agent",
    );
  for (const workload of workloads) await timeWorkload(programs, workload);
  if (wanted("status")) timeStatus(programs);
  if (wanted("core")) timeCore();
  return 0;
}
