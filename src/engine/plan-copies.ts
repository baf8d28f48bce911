import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import { isImported, type Problem } from "../core/plan.ts";
import { describeProblem } from "../core/plan-faults.ts";
import type { State } from "../core/state.ts";
import type { EditedPlan, Outcomes } from "../core/steps.ts";
import { planFolder, sourcesAt } from "../host/plan-files.ts";
import type { LoadedPlan, LoadPlan } from "../host/plan-source.ts";
import type { RunFolder } from "../host/run-folder.ts";
import { redactorOf } from "../host/slots/blueprint.ts";

const WARNINGS_KEPT = 20;
const WATCH_MS = 500;

export interface PlannedRun {
  folder: RunFolder;
  state: State;
  loadPlan: LoadPlan;
}

export async function copyPlan(
  folder: RunFolder,
  path: string,
  { files, sources, digest }: LoadedPlan,
): Promise<void> {
  // A plan with a secret in it is not copied, and so cannot be restored.
  const redact = await redactorOf(folder.repository);
  if (sources.some(({ text }) => redact(text) !== text)) return;
  for (const [index, { text }] of sources.entries()) {
    const file = files[index] as string;
    const copy = join(folder.planCopy(digest), relative(planFolder(path), file));
    await cp(file, copy, { dereference: true });
    // An edit made since the plan was read would pass for the approved text.
    if (new TextDecoder().decode(await readFile(copy)) !== text) await writeFile(copy, text);
  }
}

export async function filesIn(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

/** Writes the approved plan's files back, after saving the ones that they replace. */
export async function restorePlan(
  folder: RunFolder,
  state: State,
  editedDigest: string,
): Promise<Outcomes["restore"]> {
  const target = planFolder(state.source.path);
  const approved = folder.planCopy(state.source.digest);
  if (!existsSync(approved))
    return {
      refusal:
        "No copy of the approved plan's files was kept, so they cannot be restored. Keep to the approved plan instead.",
    };
  const saved = join(folder.path, "plans", `replaced-${Date.now()}`);
  const names = new Set([...(await filesIn(approved)), ...(await filesIn(folder.planCopy(editedDigest)))]);
  for (const name of names)
    if (existsSync(join(target, name)))
      await cp(join(target, name), join(saved, name), { dereference: true });
  for (const name of names) {
    if (existsSync(join(approved, name))) await cp(join(approved, name), join(target, name));
    else await rm(join(target, name), { force: true });
  }
  return { savedAs: saved };
}

export function warningsOf(problems: Problem[]): string[] {
  return problems
    .filter(({ severity }) => severity === "warning")
    .slice(0, WARNINGS_KEPT)
    .map(describeProblem);
}

/** Comparing bytes is far quicker than reading a large plan. An imported one also draws on files that are not copied. */
async function isAsCopied(folder: RunFolder, { plan, source }: State): Promise<boolean> {
  if (isImported(plan) || !source.digest) return false;
  const copy = folder.planCopy(source.digest);
  const [{ files }, copied] = await Promise.all([sourcesAt(source.path, source.path), filesIn(copy)]);
  const isSame = (file: string): boolean => {
    const name = relative(planFolder(source.path), file);
    const size = statSync(file, { throwIfNoEntry: false })?.size;
    if (!copied.includes(name) || size !== statSync(join(copy, name)).size) return false;
    return readFileSync(file).equals(readFileSync(join(copy, name)));
  };
  return files.length === copied.length && files.every(isSame);
}

export async function editedPlan({ folder, state, loadPlan }: PlannedRun): Promise<EditedPlan | undefined> {
  const { path } = state.source;
  // The journal holds what was approved, so files that are gone change nothing.
  if (!existsSync(path)) return undefined;
  try {
    if (await isAsCopied(folder, state)) return undefined;
    const loaded = await loadPlan(path, state.settings);
    const { plan, problems, digest } = loaded;
    if (digest === state.source.digest || digest === state.declinedDigest) return undefined;
    await copyPlan(folder, path, loaded);
    return {
      digest,
      plan,
      errors: problems.filter(({ severity }) => severity === "error"),
      warnings: warningsOf(problems),
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const digest = "unreadable";
    return digest === state.declinedDigest
      ? undefined
      : { digest, errors: [{ severity: "error", message: messageOf(error) }], warnings: [] };
  }
}

/** Reads the plan again whenever its files have been saved, until the result is called. */
export function watchPlan(
  run: PlannedRun,
  onEdited: (edited: EditedPlan) => Promise<void>,
): () => Promise<void> {
  const { state } = run;
  const signature = (): string => {
    const { path } = state.source;
    const near = [join(planFolder(path), "phases"), ...(planFolder(path) === path ? [path] : [])].filter(
      (each) => statSync(each, { throwIfNoEntry: false })?.isDirectory(),
    );
    const files = [path, ...near.flatMap((each) => readdirSync(each).map((name) => join(each, name)))];
    return files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
  };
  let seen = signature();
  const look = async (): Promise<void> => {
    if (!state.clear || state.planning || seen === signature()) return;
    seen = signature();
    const edited = await editedPlan(run);
    if (edited) await onEdited(edited);
  };
  let looking = Promise.resolve();
  // A file caught in the middle of being saved is read again at its next change, or by the next preflight.
  const timer = setInterval(() => (looking = looking.then(look).catch(() => {})), WATCH_MS);
  return () => {
    clearInterval(timer);
    return looking;
  };
}
