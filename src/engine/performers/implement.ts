import { existsSync } from "node:fs";
import { implementerAnchor } from "../../core/anchors.ts";
import type { FileChange, Inspection } from "../../core/changes.ts";
import { inspectChange } from "../../core/inspection/inspect.ts";
import { needsWholeText } from "../../core/inspection/tampering.ts";
import type { ResultOf } from "../../core/results.ts";
import { declaredFiles, type Unit, unitOf } from "../../core/state.ts";
import type { AgentOutcome, ImplementOutcome, Step } from "../../core/steps.ts";
import { noUsage } from "../../core/usage.ts";
import { detect, isManifest } from "../../host/detect/index.ts";
import { readChanges } from "../../host/git/changes.ts";
import { agentSlots } from "../../host/slots/pool.ts";
import { affectsSetup } from "../../host/slots/setup.ts";
import type { Diagnostic } from "../api.ts";
import { writeDegradedRecords } from "../documents.ts";
import { commitInSlot } from "./commit.ts";
import type { Performer, StepContext } from "./context.ts";
import { artifactsOf, atDesk, type Desk, dispatch, layOut, onTip } from "./dispatch.ts";

const FILES_KEPT = 100;
const ERRORS_SHOWN = 20;

export const implement: Performer<"implement"> = async (step, context) => {
  const { agent } = step;
  if (!agent) return takeBack(step, context);
  const { state, folder } = context;
  const unit = unitOf(state, step.units[0]);
  const ref = folder.workRef(unit.serial, step.id);
  const [cutShort, merged] = await Promise.all([
    context.resumed ? editsSoFar(context, ref) : undefined,
    onTip(context, step.tip, step.work),
  ]);
  if (step.degraded) await writeDegradedRecords(folder, state);
  // A continuing context lives in one slot's agent process.
  const slots = agentSlots(step.degraded ? 1 : state.settings.jobs);

  const work = async (desk: Desk): Promise<ImplementOutcome> => {
    const { slot } = desk;
    await layOut(context, desk, cutShort ?? merged.tree);
    slot.remember({ holder: { ref, base: step.tip } });
    // With earlier edits in the folder, its errors may be the task's own.
    const known = (!step.work && !cutShort && context.diagnostics?.(slot.folder)) || [];
    try {
      const anchor = implementerAnchor(state, step, artifactsOf(context), merged.conflicts);
      const said = await dispatch<"implementer">(context, { ...step, agent }, desk, {
        ...anchor,
        workKept: anchor.workKept || !!cutShort,
      });
      const { commit, ...found } = await harvest(context, desk, unit, ref, said, known);
      const moved =
        merged.conflicts.length > 0 ? await slot.git.changedFiles(merged.tree as string, commit) : [];
      slot.remember({ holder: undefined });
      return { ...said, ...found, unresolved: merged.conflicts.filter((path) => !moved.includes(path)) };
    } finally {
      // If this fails too, the holder stands, and whoever takes the slot next saves the edits first.
      await slot.rescue().catch(() => {});
    }
  };
  return atDesk(context, step, step.tip, work, slots);
};

async function editsSoFar(
  { pool, repository, signal }: StepContext,
  ref: string,
): Promise<string | undefined> {
  const name = pool.holding(ref);
  if (name) await pool.use([name], signal, (slot) => slot.rescue());
  return repository.git.resolve(ref);
}

async function harvest(
  context: StepContext,
  desk: Desk,
  unit: Unit,
  ref: string,
  { ending }: Pick<AgentOutcome<"implementer">, "ending">,
  known: Diagnostic[] = [],
): Promise<Pick<ImplementOutcome, "change" | "withheld" | "refused" | "detected"> & { commit: string }> {
  const { slot, base } = desk;
  const { settings } = context.state;
  const result = ending.kind === "result" ? ending.result : undefined;
  const notAdded = await slot.stage(base);
  const finished = result?.outcome === "done" || result?.outcome === "already-done";
  const { commit, refused } = finished
    ? await commitInSlot(context, desk, unit, result)
    : { commit: await slot.snapshot(base), refused: undefined };
  const changes = await readChanges(slot.git, base, commit, needsWholeText);
  const paths = changes.map((change) => change.path);
  const { setup } = slot.record;
  if (setup && paths.some((path) => affectsSetup(settings.commands.setup, path)))
    slot.remember({ setup: { ...setup, commit: undefined } });

  const detecting = (settings.detected.checks || settings.detected.setup) && paths.some(isManifest);
  const [inspection, saved, detection] = await Promise.all([
    inspect(context, desk, unit, commit, changes),
    slot.save(ref, base, commit, changes),
    detecting ? detect(slot.folder) : undefined,
  ]);
  inspection.faults.push(...newErrors(context, slot.folder, paths, known));
  if (notAdded) inspection.faults.push(`Git could not add everything: ${notAdded}`);
  if (changes.length > 0 && saved !== commit)
    inspection.faults.push(
      "Your changes to the files that hold secrets were not kept. Make them again without.",
    );
  if (!saved) return { commit, withheld: inspection };
  const change = { work: { commit: saved, parent: base }, files: paths.slice(0, FILES_KEPT), inspection };
  return { commit, change, refused, detected: detection?.commands };
}

/** Errors in changed files that the editor showed neither before the work nor in the user's own checkout. */
function newErrors(
  { diagnostics, repository }: StepContext,
  folder: string,
  changed: string[],
  known: Diagnostic[],
): string[] {
  const describe = ({ path, message }: Diagnostic): string => `${path} has a new error: ${message}`;
  const old = new Set([...known, ...(diagnostics?.(repository.root) ?? [])].map(describe));
  const found = (diagnostics?.(folder) ?? []).filter(({ path }) => changed.includes(path)).map(describe);
  return found.filter((error) => !old.has(error)).slice(0, ERRORS_SHOWN);
}

async function inspect(
  { state }: StepContext,
  { slot }: Desk,
  unit: Unit,
  commit: string,
  changes: FileChange[],
): Promise<Inspection> {
  const declared = declaredFiles(unit);
  const changed = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const allSeen = declared.every((path) => changed.includes(path));
  const checkCommands = [
    ...state.settings.commands.checks.map((check) => check.command),
    ...unit.tasks.flatMap((task) => task.verify),
  ];
  const existing = allSeen ? changed : await slot.git.fields(["ls-tree", "-r", "-z", "--name-only", commit]);
  return inspectChange({ changes, declared, existing, checkCommands, findSecret: slot.findSecret });
}

function personSlot({ state }: StepContext, unit: Unit): string {
  return `${state.run}-task-${unit.serial}`;
}

export const handOver: Performer<"hand-over"> = async (step, context) => {
  const unit = unitOf(context.state, step.units[0]);
  const { tree } = await onTip(context, step.tip, step.work);
  const work = async (desk: Desk): Promise<{ folder: string }> => {
    await layOut(context, desk, tree);
    desk.slot.remember({ holder: { ref: context.folder.workRef(unit.serial, step.id), base: step.tip } });
    return { folder: desk.slot.folder };
  };
  return atDesk(context, step, step.tip, work, [personSlot(context, unit)]);
};

/** A person's work gets the same commit, output gate, checks and review as an agent's. */
function takeBack(step: Step<"implement">, context: StepContext): Promise<ImplementOutcome> {
  const unit = unitOf(context.state, step.units[0]);
  const work = async (desk: Desk): Promise<ImplementOutcome> => {
    const { holder } = desk.slot.record;
    const result: ResultOf<"implementer"> = {
      ...{ outcome: "done", summary: "Done by hand.", confidence: "high", contractChanged: false },
      ...{ resolved: [], decisions: [], tryByHand: [] },
    };
    const said = {
      ending: { kind: "result", result } as const,
      usage: noUsage(),
      log: step.id,
      unresolved: [],
    };
    if (!holder || !existsSync(desk.slot.folder))
      return { ...said, ending: { kind: "invalid", message: `${desk.slot.folder} is gone.` } };
    const ref = context.folder.workRef(unit.serial, step.id);
    const { commit: _, ...found } = await harvest(context, { ...desk, base: holder.base }, unit, ref, said);
    return { ...said, ...found };
  };
  return atDesk(context, step, step.tip, work, [personSlot(context, unit)]);
}
