import { Random } from "../simulation/random.ts";

export interface Workload {
  name: string;
  files: number;
  /** Task n is `tasks[n - 1]`, and waits until the tasks that it comes `after` have landed. */
  tasks: { seconds: number; after: number[] }[];
  /** Seconds. Without one, there is no project check, or no review. */
  check?: number;
  review?: number;
  /** Runs a second time on the slots that the first run made. */
  warm?: boolean;
  /** Each task follows the one before, so the time between two agents is all Stepwell's. */
  serial?: boolean;
}

export const JOBS = 4;
const GRAPH_SEED = 1;

function tasks(count: number, task: (number: number) => Workload["tasks"][number]): Workload["tasks"] {
  return Array.from({ length: count }, (_, index) => task(index + 1));
}

const random = new Random(GRAPH_SEED);
const chain = tasks(30, (number) => ({ seconds: 0, after: number > 1 ? [number - 1] : [] }));
const wide = tasks(20, () => ({ seconds: 0, after: [] }));
const uneven = tasks(16, (number) => ({ seconds: number % 4 === 0 ? 6 : 1, after: [] }));
const graph = tasks(16, (number) => ({
  seconds: random.between(1, 10),
  after: random.some(
    Array.from({ length: number - 1 }, (_, index) => index + 1),
    0.12,
  ),
}));

export const WORKLOADS: Workload[] = [
  { name: "chain", files: 1000, tasks: chain, serial: true },
  { name: "chain-checked", files: 1000, tasks: chain, serial: true, check: 0 },
  { name: "wide", files: 1000, tasks: wide, warm: true },
  { name: "wide-large", files: 20_000, tasks: wide, warm: true },
  { name: "uneven", files: 1000, tasks: uneven },
  { name: "graph", files: 1000, tasks: graph },
  { name: "graph-checked", files: 1000, tasks: graph, check: 2, review: 1 },
];

export function planText({ tasks }: Workload): string {
  const sections = tasks.map(({ after }, index) => {
    const id = `1.${index + 1}`;
    const requires = after.map((number) => `1.${number} (checkpoint)`).join(", ") || "none";
    return `### ${id} Write part ${index + 1}\n- files: \`parts/${id}.txt\`\n- requires: ${requires}\n\nWrite the file.\n`;
  });
  return ["---\nstepwell: 1\n---\n# Bench\n", "## Phase 1: Parts\n", ...sections].join("\n");
}

export function secondsOf({ tasks }: Workload, id: string): number {
  return tasks[Number(id.split(".")[1]) - 1]?.seconds as number;
}
