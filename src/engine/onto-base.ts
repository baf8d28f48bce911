import type { State } from "../core/state.ts";
import type { Git } from "../host/git/git.ts";
import { type Merge, mergeCommits, pickOnto } from "../host/git/trees.ts";

/** The run's work merged into its base branch. After a squash, history no longer says what the base already has. */
export async function ontoBase(git: Git, { squashed }: State, base: string, commit: string): Promise<Merge> {
  const stands = squashed && (await git.isAncestor(squashed.commit, base).catch(() => false));
  return stands ? pickOnto(git, base, { commit, parent: squashed.source }) : mergeCommits(git, base, commit);
}
