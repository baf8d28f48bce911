// A slot shares the user's LFS store and has no remote, so what the store lacks is fetched by the user's repository.
import { messageOf, UserError } from "../../core/errors.ts";
import type { Git } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { GitFolderPlan } from "./git-folder.ts";
import { FETCH_MS } from "./partial-clone.ts";

const LFS_FAILED = /git-lfs|filter lfs/;

/** Checks a tree out, with the content of its LFS files. */
export async function readTreeWithLfs(
  git: Git,
  tree: string,
  repository: Repository,
  { remote, onRequest }: GitFolderPlan["lfs"],
): Promise<void> {
  const read = (): Promise<unknown> => git.call(["read-tree", "-u", "--reset", tree]);
  try {
    await read();
  } catch (error) {
    if (!LFS_FAILED.test(messageOf(error))) throw error;
    try {
      if (!remote) throw error;
      await repository.git.call(["lfs", "fetch", "--", remote, tree], {
        signal: AbortSignal.timeout(FETCH_MS),
      });
      await read();
    } catch (cause) {
      throw new UserError(
        `The content of some Git LFS files cannot be had. Try again when “git lfs fetch” works in ${repository.root}. ${messageOf(cause)}`,
      );
    }
  }
  // It fills in those that the user has pulled, and fetches nothing.
  if (onRequest) await git.call(["lfs", "checkout"]);
}
