// Turns whatever is in a slot into one inspected commit, kept under a ref.
import type { FileChange, Inspection } from "../../core/changes.ts";
import { inspectChange } from "../../core/inspection/inspect.ts";
import { needsWholeText } from "../../core/inspection/tampering.ts";
import { declaredFiles, type Unit } from "../../core/state.ts";
import type { AgentOutcome, ImplementOutcome } from "../../core/steps.ts";
import { detect, isManifest } from "../../host/detect/index.ts";
import { readChanges } from "../../host/git/changes.ts";
import { affectsSetup } from "../../host/slots/setup.ts";
import type { Diagnostic } from "../api.ts";
import { commitInSlot } from "./commit.ts";
import type { StepContext } from "./context.ts";
import type { Desk } from "./dispatch.ts";

const FILES_KEPT = 100;
const ERRORS_SHOWN = 20;

export async function harvest(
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
