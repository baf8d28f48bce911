import type { Size } from "../../src/core/plan.ts";
import type { ListedPlan } from "../plans/listing.ts";
import { Random } from "../simulation/random.ts";

export interface Workload {
  files: number;
  /** With `at`, the plan is committed there. */
  plan: { text: string; at?: string };
  secondsOf(task: string): number;
  jobs: number;
  /** Seconds. Without one, there is no project check, or no review. */
  check?: number;
  review?: number;
}

/** Task n waits until the tasks that it comes `after` have landed. */
type Sketch = (number: number) => { seconds: number; after?: number[]; size?: Size };

function sketched(count: number, sketch: Sketch, perPhase = count): Workload {
  const tasks = Array.from({ length: count }, (_, index) => sketch(index + 1));
  const sections = tasks.map(({ after = [], size = "M" }, index) => {
    const id = `1.${index + 1}`;
    const requires = after.map((number) => `1.${number} (checkpoint)`).join(", ") || "none";
    const phase = index % perPhase === 0 ? `## Phase ${index / perPhase + 1}: Parts\n\n` : "";
    return `${phase}### ${id} Write part ${index + 1}\n- files: \`parts/${id}.txt\`\n- size: ${size}\n- requires: ${requires}\n\nWrite the file.\n`;
  });
  return {
    files: 1000,
    plan: { text: ["---\nstepwell: 1\n---\n# Bench\n", ...sections].join("\n") },
    secondsOf: (id) => tasks[Number(id.split(".")[1]) - 1]?.seconds as number,
    jobs: 4,
  };
}

export const wide = (count: number): Workload => sketched(count, () => ({ seconds: 0 }));

export const chain = (count: number, perPhase = count): Workload =>
  sketched(count, (number) => ({ seconds: 0, after: number > 1 ? [number - 1] : [] }), perPhase);

export const uneven = (sized: boolean): Workload =>
  sketched(16, (number) => ({
    seconds: number % 4 === 0 ? 6 : 1,
    ...(sized && { size: number % 4 === 0 ? "L" : "S" }),
  }));

export function graph(seed: number, count: number): Workload {
  const random = new Random(seed);
  return sketched(count, (number) => ({
    seconds: random.between(1, 10),
    after: random.some(
      Array.from({ length: number - 1 }, (_, index) => index + 1),
      2 / count,
    ),
  }));
}

/** A task's time depends on its id alone, so that it is the same in every run. */
export function imported({ text, at }: ListedPlan): Workload {
  const seedOf = (id: string): number =>
    [...id].reduce((sum, each) => (sum * 31 + each.charCodeAt(0)) >>> 0, 1);
  return {
    files: 1000,
    plan: { text, at },
    secondsOf: (id) => new Random(seedOf(id)).between(1, 10),
    jobs: 4,
  };
}
