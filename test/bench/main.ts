// Runs the named measurements, or all of them, and prints their tables as Markdown.
import { execFileSync } from "node:child_process";
import os from "node:os";
import { createRepository } from "../support/repository.ts";
import { promptSize, warmAgents } from "./agents.ts";
import { otherFeatures, usualStatus } from "./features.ts";
import type { FrontEnd } from "./front-ends.ts";
import { largeRuns } from "./large.ts";
import { instantAgainstPeer, unevenAgainstPeer } from "./peer.ts";
import { coreCosts } from "./scale.ts";
import { chainGaps, randomGraphs, realPlans, slowCheck } from "./schedule.ts";
import { heading, millis, row } from "./table.ts";

export interface Setting {
  cli: string;
  /** A folder of real plans, with an `index.tsv`. */
  plans?: string;
  /** Installs the peer, and returns its script. */
  peer(): string;
  installAgents(): void;
  editor(create: typeof createRepository): Promise<EditorFigures>;
  throughEditor(): Promise<FrontEnd>;
}

type Spread = Record<"median" | "p95" | "max", number>;

interface EditorFigures {
  activation: Record<"own" | "listed", Spread>;
  visible: Record<"status" | "tree", Spread>;
  blocked: Record<"opening" | "starting" | "streaming", number>;
}

async function editorFigures({ editor }: Setting): Promise<void> {
  const { activation, visible, blocked } = await editor(createRepository);
  const spread = ({ median, p95, max }: Spread): string[] => [median, p95, max].map(millis);
  heading("In the editor", "Median", "95th percentile", "Most");
  row("Activation: loading Stepwell and running `activate`", ...spread(activation.own));
  row("The same as listed, with extensions that load beside it", ...spread(activation.listed));
  row("A change shows in the status item", ...spread(visible.status));
  row("A change shows in the tree", ...spread(visible.tree));
  row("Host blocked, while 8 agents stream", "", "", millis(blocked.streaming));
  row("Host blocked, while the plan is read and the run starts", "", "", millis(blocked.starting));
  row("Host blocked, while the plan's file is opened", "", "", millis(blocked.opening));
}

const MEASUREMENTS: Record<string, (setting: Setting) => Promise<void>> = {
  instant: instantAgainstPeer,
  uneven: unevenAgainstPeer,
  graphs: randomGraphs,
  plans: realPlans,
  batching: slowCheck,
  chain: chainGaps,
  acp: warmAgents,
  large: largeRuns,
  core: coreCosts,
  status: usualStatus,
  prompt: promptSize,
  features: otherFeatures,
  editor: editorFigures,
};

function describeMachine(): string {
  const git = execFileSync("git", ["--version"], { encoding: "utf8" }).trim();
  const load = os.loadavg()[0]?.toFixed(1);
  return `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), ${os.type()}, Node ${process.versions.node}, ${git}, load ${load} at the start.`;
}

/** Returns the exit status. */
export async function main(names: string[], setting: Setting): Promise<number> {
  const known = Object.keys(MEASUREMENTS);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    console.error(`There is no measurement “${unknown}”. Choose from: ${known.join(", ")}.`);
    return 2;
  }
  console.log(describeMachine());
  for (const name of names.length > 0 ? names : known) await MEASUREMENTS[name]?.(setting);
  return 0;
}
