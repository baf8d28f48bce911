// Real runs against the same schedule with no overhead at all.
import { setTimeout as sleep } from "node:timers/promises";
import { listPlans } from "../plans/listing.ts";
import type { Setting } from "./main.ts";
import { heading, median, millis, row, seconds, times } from "./table.ts";
import { Trial } from "./trial.ts";
import { chain, graph, imported, type Workload } from "./workloads.ts";

/** These runs mostly sleep, so they overlap, the longest first, each with its costly start to itself. Overlap only counts against Stepwell. */
const STAGGER_MS = 7000;
const GRAPH_SEEDS = [1, 2, 3];

type Named = [name: string, workload: Workload];

const variantsOf = ([name, workload]: Named): Named[] =>
  [{}, { check: 2, review: 1 }].flatMap((more) =>
    [4, 8].map((jobs): Named => [name, { ...workload, ...more, jobs }]),
  );

async function compare(cli: string, all: Named[]): Promise<void> {
  // Making a repository holds this process up, so all are made before any clock starts.
  const lengths: number[] = [];
  const rows = all.map(([name, workload]) =>
    Trial.use(cli, workload, async (trial) => {
      const { simulatedMs, lowerBoundMs, units } = trial.ideal;
      const place = lengths.push(simulatedMs) - 1;
      while (lengths.length < all.length) await sleep(100);
      if (units.length === 0) return undefined;
      const longer = lengths.filter((ms, at) => ms > simulatedMs || (ms === simulatedMs && at < place));
      await sleep(longer.length * STAGGER_MS);
      const { wallMs, sinceApprovalMs, checkRuns } = await trial.run();
      return [
        ...[name, units.flat().length, workload.jobs, workload.check ? "Yes" : "No", seconds(wallMs)],
        ...[sinceApprovalMs / simulatedMs, wallMs / simulatedMs].map((ratio) => `${ratio.toFixed(3)}×`),
        ...[times(sinceApprovalMs / lowerBoundMs), workload.check ? checkRuns : "–"],
      ];
    }).catch((error) => {
      // Or the others would wait for this one for ever.
      lengths.push(0);
      return [name, `Failed: ${JSON.stringify(error.message.slice(0, 600))}`];
    }),
  );
  heading(
    "Plan",
    "Tasks",
    "Jobs",
    "Check and reviews",
    "Wall",
    "From approval, over simulated",
    "From launch",
    "From approval, over lower bound",
    "Check runs",
  );
  for (const cells of await Promise.all(rows)) if (cells) row(...cells);
}

export function randomGraphs({ cli }: Setting): Promise<void> {
  return compare(
    cli,
    GRAPH_SEEDS.flatMap((seed) => variantsOf([`Graph ${seed}`, graph(seed, 8 + 8 * seed)])),
  );
}

export async function realPlans({ cli, plans }: Setting): Promise<void> {
  if (!plans) return console.log("\nReal plans need a folder: npm run bench plans -- --plans <folder>");
  await compare(
    cli,
    listPlans(plans).flatMap((plan) => variantsOf([plan.name, imported(plan)])),
  );
}

/** The Spec Kit plan with the most open tasks, under a check that takes ten times as long as a task. */
export async function slowCheck({ cli, plans }: Setting): Promise<void> {
  const [plan] = (plans ? listPlans(plans) : [])
    .filter(({ name }) => name.startsWith("speckit"))
    .sort((one, other) => other.items - other.done - (one.items - one.done));
  if (plan)
    await compare(cli, [[plan.name, { ...imported(plan), secondsOf: () => 0.3, check: 3, review: 0 }]]);
}

export async function chainGaps({ cli }: Setting): Promise<void> {
  heading(
    "Chain of 1,010 instant tasks",
    "Agent to agent, tasks 1 to 20",
    "Tasks 990 to 1,010",
    "Slowest of all",
  );
  for (const check of [undefined, 0]) {
    const { gapsMs } = await Trial.use(cli, { ...chain(1010), check }, (trial) => trial.run());
    const figures = [median(gapsMs.slice(0, 20)), median(gapsMs.slice(-20)), Math.max(...gapsMs)];
    row(check === undefined ? "No check" : "An instant check", ...figures.map(millis));
  }
}
