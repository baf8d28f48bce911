import { simpleGit } from "simple-git";
import type { Repository } from "./repository.ts";

export interface WorkspaceStatus {
  /** Changed, staged or untracked. */
  uncommitted: string[];
  conflicted: string[];
  unpushed: number;
  stashes: number;
}

/** Without optional locks, git leaves the user's index exactly as it is. */
export async function workspaceStatus({ root, git }: Repository): Promise<WorkspaceStatus> {
  const env = { ...git.env, GIT_OPTIONAL_LOCKS: "0" };
  // The environment is the user's own, so none of it is for simple-git to refuse.
  const porcelain = simpleGit({
    baseDir: root,
    allowEnvironment: Object.keys(env),
    unsafe: { allowUnsafeConfigEnvCount: true },
  }).env(env);
  const [status, stashes] = await Promise.all([
    porcelain.status(),
    git.text(["rev-list", "--walk-reflogs", "--count", "--ignore-missing", "refs/stash", "--"]),
  ]);
  return {
    uncommitted: status.files.flatMap(({ path, from }) => (from ? [from, path] : path)),
    conflicted: status.conflicted,
    unpushed: status.ahead,
    stashes: Number(stashes),
  };
}
