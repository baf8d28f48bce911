// Everything besides running, through each front end.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { FEATURES, type Feature, type FrontEnd, type Timer, throughCli, throughMcp } from "./front-ends.ts";
import { simulateJournal } from "./large.ts";
import type { Setting } from "./main.ts";
import { heading, medians, millis, row, times } from "./table.ts";
import { Trial } from "./trial.ts";
import { chain, wide } from "./workloads.ts";

const SIZES = [
  { tasks: 20, files: 200, landed: 5 },
  { tasks: 10_000, files: 30_000, landed: 100 },
];

export async function usualStatus({ cli }: Setting): Promise<void> {
  await Trial.use(cli, wide(20), async (trial) => {
    await trial.run();
    const timed =
      (...args: string[]) =>
      async () =>
        (await trial.node(...args)).ms;
    const [status = 0, bare = 0] = await medians(21, [timed(cli, "status"), timed("-e", "0")]);
    heading("`stepwell status`", "`node -e 0`", "Ratio");
    row(millis(status), millis(bare), times(status / bare));
  });
}

function checklist(items: number): string {
  const item = (number: number): string =>
    `${number % 25 === 0 ? `\n## Part ${number / 25}\n\n` : ""}- [ ] Add feature ${number} in \`src/f${number}.js\`\n`;
  return `# Features\n${Array.from({ length: items }, (_, number) => item(number)).join("")}`;
}

/** Each front end ends by starting a run. */
async function requireApprovalGate(trial: Trial): Promise<void> {
  const { gates } = JSON.parse((await trial.stepwell("status", "--json")).stdout);
  assert.deepEqual(
    gates.map(({ kind }) => kind),
    ["before-implementation"],
  );
}

type Timings = Map<Feature, { ms: number; stall?: number }>;

async function measure(cli: string, frontEnd: FrontEnd, size: (typeof SIZES)[number]): Promise<Timings> {
  const timings: Timings = new Map();
  const time: Timer = async (feature, work, stall) => {
    const start = performance.now();
    await work();
    timings.set(feature, { ms: performance.now() - start, stall: stall?.() });
  };

  await Trial.use(cli, chain(size.tasks, 8), async (trial) => {
    await simulateJournal(trial);
    trial.repository.write({ "checklist.md": checklist(size.tasks) });
    await frontEnd.read(trial, "checklist.md", time);
    await requireApprovalGate(trial);
  });

  await Trial.use(cli, { ...wide(size.landed), files: size.files, check: 0 }, async (trial) => {
    const { git, exists } = trial.repository;
    await trial.run();
    const before = git("rev-parse", "stepwell/bench");
    const undone = async (): Promise<void> => {
      while (git("rev-parse", "stepwell/bench") === before) await sleep(20);
    };
    await frontEnd.finish(trial, undone, time);
    assert.ok(exists("parts/1.2.txt") && !exists("parts/1.1.txt"));
    await requireApprovalGate(trial);
  });
  return timings;
}

export async function otherFeatures({ cli, throughEditor }: Setting): Promise<void> {
  const columns: Timings[] = [];
  for (const frontEnd of [throughCli, throughMcp, await throughEditor()])
    for (const size of SIZES) columns.push(await measure(cli, frontEnd, size));
  const sized = ["CLI", "MCP", "Editor"].flatMap((name) => [`${name}, small`, `${name}, large`]);
  heading("Feature", ...sized, "Longest block, large");
  for (const [feature, name] of Object.entries(FEATURES)) {
    const found = columns.map((timings) => timings.get(feature as Feature));
    const figures = [...found.map((each) => each?.ms), found.at(-1)?.stall];
    row(name, ...figures.map((ms) => (ms === undefined ? "–" : millis(ms))));
  }
}
