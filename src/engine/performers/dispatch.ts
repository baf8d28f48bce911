import { join } from "node:path";
import type { Anchor } from "../../core/anchor.ts";
import type { AgentSpec, Role } from "../../core/settings.ts";
import { timeLeftMs } from "../../core/stages/budgets.ts";
import type { AgentOutcome, Step, Work } from "../../core/steps.ts";
import { RESEARCH_DOCUMENTS } from "../../core/views/documents.ts";
import type { Log } from "../../host/log.ts";
import { agentSlots } from "../../host/slots/pool.ts";
import {
  affectsSetup,
  prepareSlot,
  projectFolder,
  runSetup,
  slotVariables,
  unlessSetupFailed,
} from "../../host/slots/setup.ts";
import type { Slot } from "../../host/slots/slot.ts";
import { type StepContext, slotUse, withLog } from "./context.ts";
import { mergeWork } from "./land.ts";

const NOTICEABLE_WAIT_MS = 500;

export interface Desk {
  slot: Slot;
  log: Log;
  /** The commit that the slot's work starts from. */
  base: string;
}

export function artifactsOf({ state, folder }: Pick<StepContext, "state" | "folder">): string[] {
  const research = state.research ? RESEARCH_DOCUMENTS.map((name) => `research/${name}.md`) : [];
  return [state.conventions, state.intake?.prd ?? [], research]
    .flat()
    .map((name) => join(folder.context, name));
}

export function atDesk<Result>(
  context: StepContext,
  step: Step,
  base: string,
  work: (desk: Desk) => Promise<Result>,
  slots = agentSlots(context.state.settings.jobs),
): Promise<Result> {
  const waiting = setTimeout(() => context.onActivity("Waiting for a free slot"), NOTICEABLE_WAIT_MS);
  return context.pool
    .use(slots, context.signal, (slot) => {
      clearTimeout(waiting);
      slot.branch = context.state.base.branch;
      context.onSlot(slot.place.number);
      return withLog(context, step.id, (log) => work({ slot, log, base }));
    })
    .finally(() => clearTimeout(waiting));
}

/** Unlanded work as it would stand on the tip, conflict markers and all. */
export async function onTip(
  context: StepContext,
  tip: string,
  work: Work | undefined,
): Promise<{ tree?: string; conflicts: string[] }> {
  const known = work?.conflicts ?? [];
  if (!work || work.parent === tip) return { tree: work?.commit, conflicts: known };
  const { tree, conflicts } = await mergeWork(context, tip, work);
  return { tree, conflicts: [...new Set([...known, ...conflicts])] };
}

/** Sets the slot up on the tip, which is known to be good, and only then lays earlier work over it. */
export async function layOut(context: StepContext, { slot, log, base }: Desk, tree?: string): Promise<void> {
  // Set-up is among the commands that a person has yet to approve.
  if (context.state.approvedAt === undefined) return slot.reset(base, context.state.settings.caches);
  const use = slotUse(context, base, log);
  await prepareSlot(slot, base, use);
  if (!tree) return;
  await slot.restoreTracked(tree);
  const { setup } = slot.record;
  const changed = setup ? await slot.git.changedFiles(base, tree) : [];
  if (!setup || !changed.some((path) => affectsSetup(use.settings, path))) return;
  slot.expireSetup();
  // If the work broke set-up, mending that is the agent's job.
  await runSetup(slot, use).catch(unlessSetupFailed);
}

export async function dispatch<Of extends Role>(
  context: StepContext,
  step: Step & { agent: AgentSpec },
  { slot, log, base }: Desk,
  anchor: Anchor & { role: Of },
  handovers = 0,
): Promise<AgentOutcome<Of>> {
  const { state } = context;
  const unit = state.units.get(step.units[0] ?? "");
  const { setup, checks } = state.settings.commands;
  const approved = [
    ...setup,
    ...checks.map((check) => check.command),
    ...anchor.tasks.flatMap((task) => task.verify),
  ];
  context.signal.throwIfAborted();
  const meter = context.meters.push(() => ({ dispatches: 1 })) - 1;
  const { ending, usage } = await context.agent.dispatch<Of>({
    agent: step.agent,
    anchor,
    folder: projectFolder(slot, state.settings),
    checkout: slot.folder,
    exchange: join(slot.place.state, "exchange"),
    env: slot.env,
    variables: {
      ...slotVariables(slot, base),
      ...(unit && { STEPWELL_TASK: unit.id }),
      STEPWELL_ATTEMPT: String(step.kind === "implement" ? step.attempt : unit?.attempts || 1),
    },
    approvedCommands: state.approvedAt === undefined ? [] : approved,
    continuation:
      step.kind === "implement" && step.degraded ? `${state.run} ${unit?.serial} ${handovers}` : undefined,
    timeoutMs: timeLeftMs(state, step.id),
    silenceMs: state.settings.timeouts.agentSilence * 1000,
    log,
    signal: context.signal,
    onProcess: slot.onProcess,
    onActivity: context.onActivity,
    askPermission: context.askPermission,
    onContext: context.onContext,
    onMeter: (read) => {
      context.meters[meter] = read;
    },
    handsOver: step.kind === "implement",
    mcpServers: state.settings.mcpServers?.filter(({ roles }) => !roles || roles.includes(anchor.role)) ?? [],
  });
  context.meters[meter] = () => usage;
  return { ending, usage, log: step.id };
}
