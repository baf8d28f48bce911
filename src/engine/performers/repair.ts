// The user's own git works beside a run. It can prune what a step has just made, delete the run's refs, or change the settings.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Work } from "../../core/steps.ts";
import { shortCommit } from "../../core/text.ts";
import { type Git, GitError } from "../../host/git/git.ts";
import { changeRefs, copyCommit, listRefs, requireUsableGit } from "../../host/git/repository.ts";
import { despitePruning } from "../../host/slots/pruning.ts";
import { type Slot, SlotLost } from "../../host/slots/slot.ts";
import type { StepContext } from "./context.ts";

/** Repeats a step that git failed, after mending what can be mended. An agent is never paid twice unasked. */
export async function withRepair<Outcome>(
  context: StepContext,
  perform: (context: StepContext) => Promise<Outcome>,
): Promise<Outcome> {
  const { pool, repository, signal, meters } = context;
  let { resumed } = context;
  return despitePruning(
    async () => {
      // The user may have just mended a setting or a hook for this very step.
      if (resumed) await pool.redraw();
      return perform({ ...context, resumed });
    },
    async () => {
      resumed = true;
      await requireUsableGit(repository);
      await holdCommits(context, { doubt: true });
    },
    (error) =>
      (error instanceof GitError || error instanceof SlotLost) && meters.length === 0 && !signal.aborted,
  );
}

/** For turning an agent's edits into objects. `work` starts by staging, and so can be repeated. */
export function whileMending<Result>(
  context: StepContext,
  { slot, base }: { slot: Slot; base: string },
  work: () => Promise<Result>,
): Promise<Result> {
  return despitePruning(work, async () => {
    await holdCommits(context, { doubt: true });
    await slot.recoverFromPruning(base);
  });
}

/** Puts the commits that the run still needs back under refs. With `doubt`, it also examines those that have one. */
export async function holdCommits(context: StepContext, { doubt = false } = {}): Promise<void> {
  const { repository, folder, state } = context;
  const needed: (Work & { ref: string })[] = [
    { ref: `${folder.refs}/tip`, commit: state.tip, parent: state.base.commit },
    ...[...state.units.values()]
      .filter((unit) => unit.need !== "accepted" && !unit.skipped)
      .flatMap((unit) =>
        [unit.work, ...Object.values(unit.reviewedWork)].flatMap((work) =>
          work ? { ...work, ref: folder.workRef(unit.serial, shortCommit(work.commit)) } : [],
        ),
      ),
  ];
  const refs = await listRefs(repository.git, folder.refs);
  const held = new Set(refs.values());
  for (const { ref, commit, parent } of needed) {
    if (!doubt && held.has(commit)) continue;
    await bringBack(context, { commit, parent });
    // If another step has just made the ref, that is as good.
    if (!held.has(commit) && !refs.has(ref))
      await changeRefs(repository.git, [{ ref, to: commit, from: null }]).catch(() => {});
  }
}

/** A slot keeps the objects of each commit that was made in it. */
async function bringBack(
  { repository: { git }, pool, state }: StepContext,
  { commit, parent }: Work,
): Promise<void> {
  const lacking = pool.blueprint.promisor ? ["--missing=allow-promisor"] : [];
  const walk = ["rev-list", "--objects", "--quiet", ...lacking, commit, `^${parent}`, "--"];
  const isWholeIn = async (where: Git): Promise<boolean> =>
    !!(await where.resolve(`${commit}^{commit}`)) && (await where.call(walk, { allow: [128] })).exit === 0;
  if (await isWholeIn(git)) return;
  const stores = pool
    .names()
    .map((name) => join(pool.place(name).folder, ".git", "objects"))
    .filter((store) => existsSync(store));
  const everywhere = git.with([], {
    GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(delimiter),
  });
  if (!(await isWholeIn(everywhere))) {
    throw new UserError(
      `Commit ${shortCommit(commit)}, which run ${state.run} needs, was pruned from the repository after the refs that held it were deleted. Fetch it from another copy and try again, or cancel the run and start anew.`,
    );
  }
  await copyCommit(everywhere, git, commit, parent);
}
