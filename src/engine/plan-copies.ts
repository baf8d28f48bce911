import { existsSync, statSync } from "node:fs";
import { cp, readdir, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { State } from "../core/state.ts";
import type { RunFolder } from "../host/run-folder.ts";

function planFolder(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}

export async function copyPlan(
  folder: RunFolder,
  path: string,
  files: string[],
  digest: string,
): Promise<void> {
  for (const file of files)
    await cp(file, join(folder.planCopy(digest), relative(planFolder(path), file)), { dereference: true });
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
}

/** Writes the approved plan's files back, and returns the folder that holds the ones they replace. */
export async function restorePlan(folder: RunFolder, state: State, editedDigest: string): Promise<string> {
  const target = planFolder(state.source.path);
  const approved = folder.planCopy(state.source.digest);
  const saved = join(folder.path, "plans", `replaced-${Date.now()}`);
  const names = new Set([...(await filesIn(approved)), ...(await filesIn(folder.planCopy(editedDigest)))]);
  for (const name of names)
    if (existsSync(join(target, name)))
      await cp(join(target, name), join(saved, name), { dereference: true });
  for (const name of names) {
    if (existsSync(join(approved, name))) await cp(join(approved, name), join(target, name));
    else await rm(join(target, name), { force: true });
  }
  return saved;
}
