// Reading and resuming runs far larger than any that a real agent would finish.
import fs from "node:fs";
import path from "node:path";
import { encodeAll } from "../../src/host/journal-record.ts";
import { loadPlan } from "../../src/host/plan-source.ts";
import { settingsWith } from "../simulation/fixtures.ts";
import { smoothly } from "../simulation/smooth.ts";
import { World } from "../simulation/world.ts";
import type { Setting } from "./main.ts";
import { figure, heading, medians, millis, row } from "./table.ts";
import { Trial } from "./trial.ts";
import { chain } from "./workloads.ts";

const SAYS_PEAK = `data:text/javascript,import{writeFileSync as write}from"node:fs";process.on("exit",()=>write(process.env.BENCH+"/peak",""+process.resourceUsage().maxRSS))`;

/** Writes the journal of a run that was cut short in its last task, as the real core decides it. */
export async function simulateJournal(trial: Trial): Promise<{ file: string; events: number }> {
  const { plan, digest } = await loadPlan(trial.plan, { independent: false });
  const { root, git } = trial.repository;
  const agent = { kind: "command", name: "command", command: trial.agentCommand } as const;
  const settings = settingsWith({ agents: { default: agent, roles: {} }, review: false });
  const world = new World(plan, settings, smoothly({ task: () => 60_000, check: 1000, review: 1000 }));
  world.attach();
  while (!world.state.units.get(plan.tasks.at(-1)?.id ?? "")?.step) world.advance();

  // The simulated commits do not exist, so each is given the name of one that does.
  const head = git("rev-parse", "HEAD");
  const real = (key: string, value: unknown): unknown => {
    if (key === "source") return { path: trial.plan, digest };
    return typeof value === "string" && /^(?:tip|commit|parent|branchAt)$/.test(key) ? head : value;
  };
  const turns = world.journal.map((turn) => ({
    at: Date.now() - world.now + turn.at,
    events: JSON.parse(
      JSON.stringify(turn.events, real).replace(/"commits":\[("[^"]*",?)+\]/g, '"commits":[]'),
    ),
  }));
  const file = path.join(root, ".git", "stepwell", "runs", "run", "journal.jsonl");
  trial.repository.write({
    [file]: encodeAll(turns),
    [path.join(file, "..", "plans", digest.slice(0, 16), "plan.md")]: trial.workload.plan.text,
  });
  git("branch", "stepwell/run");
  return { file, events: world.journal.reduce((sum, { events }) => sum + events.length, 0) };
}

export async function largeRuns({ cli }: Setting): Promise<void> {
  heading(
    "Tasks",
    "Events",
    "Journal",
    "`status`",
    "Memory",
    "`resume`, to its first agent",
    "Memory, to its end",
  );
  for (const tasks of [1000, 10_000]) {
    await Trial.use(cli, chain(tasks, 8), async (trial) => {
      const { file, events } = await simulateJournal(trial);
      const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(0)} MB`;
      const size = fs.statSync(file).size;
      const peak = (): string => megabytes(Number(fs.readFileSync(trial.mark("peak"), "utf8")) * 1024);
      const [status = 0] = await medians(5, [async () => (await trial.stepwell("status")).ms]);
      await trial.node("--import", SAYS_PEAK, cli, "status");
      const statusPeak = peak();
      const began = Date.now();
      await trial.node("--import", SAYS_PEAK, cli, "resume");
      const resumed = fs.statSync(trial.mark(`1.${tasks}.start`)).mtimeMs - began;
      row(
        figure(tasks),
        figure(events),
        megabytes(size),
        millis(status),
        statusPeak,
        millis(resumed),
        peak(),
      );
    });
  }
}
