// A journal names the plan's files by absolute paths. In a repository that was moved or copied, they mean its own files.
import { writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { State } from "../core/state.ts";
import { readJson } from "../host/files.ts";
import type { Repository } from "../host/git/repository.ts";
import type { RunFolder } from "../host/run-folder.ts";

interface Origin {
  root: string;
  /** Which of the repository's worktrees it was. Another one is no move. */
  worktree: string;
}

function originOf({ root, common, gitFolder }: Repository): Origin {
  return { root, worktree: relative(common, gitFolder) };
}

export function noteOrigin(folder: RunFolder): void {
  writeFileSync(join(folder.path, "origin.json"), JSON.stringify(originOf(folder.repository)));
}

/** Changes the state's paths in place. Doing so twice changes nothing more. */
export function relocate(state: State, folder: RunFolder): void {
  const was = readJson<Origin>(join(folder.path, "origin.json"));
  const now = originOf(folder.repository);
  if (was?.worktree !== now.worktree) return;
  const isIn = (root: string, path: string): boolean => path.startsWith(root + sep);
  const moved = (path: string): string => {
    // Stepwell may have written this one at any of the places where the repository has been.
    if (path.endsWith(sep + relative(now.root, folder.plan))) return folder.plan;
    const already = isIn(was.root, now.root) && isIn(now.root, path);
    return isIn(was.root, path) && !already ? now.root + path.slice(was.root.length) : path;
  };
  const { source, imported, planFiles } = state;
  state.source = { ...source, path: moved(source.path) };
  if (planFiles) state.planFiles = planFiles.map(moved);
  if (imported)
    state.imported = { ...imported, path: moved(imported.path), untracked: imported.untracked.map(moved) };
}
