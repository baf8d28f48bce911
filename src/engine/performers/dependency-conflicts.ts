// Two tasks that each add a dependency do not really disagree, so no agent is called for it.
import { dirname, join } from "node:path";
import { fileName } from "../../core/inspection/paths.ts";
import { mergeJson } from "../../core/merge-json.ts";
import type { Work } from "../../core/steps.ts";
import { editTree, holdTree, type Merge } from "../../host/git/trees.ts";
import { runShell } from "../../host/process.ts";
import { CHECK_SLOT } from "../../host/slots/pool.ts";
import { commandOptions } from "../../host/slots/setup.ts";
import { type StepContext, slotUse, withLog } from "./context.ts";

/** The merge with package.json merged key by key and lock files written again, or else as it was. */
export async function settleDependencies(
  context: StepContext,
  stepId: string,
  head: string,
  work: Work,
  merge: Merge,
): Promise<Merge> {
  const { repository, state, pool, signal } = context;
  const { git } = repository;
  const relockOf = (path: string): string | undefined =>
    state.settings.commands.relock.find(({ file }) => file === fileName(path))?.command;
  const locks = merge.conflicts.filter(relockOf);
  const manifests = merge.conflicts.filter((path) => fileName(path) === "package.json");
  if (locks.length + manifests.length < merge.conflicts.length) return merge;

  const edits = new Map<string, Uint8Array | undefined>();
  for (const path of manifests) {
    const [base, ours, theirs] = await git.readObjects(
      [work.parent, head, work.commit].map((commit) => `${commit}:${path}`),
    );
    const text = ours && theirs && mergeJson(base?.toString() ?? "", ours.toString(), theirs.toString());
    if (text === undefined) return merge;
    edits.set(path, Buffer.from(text));
  }
  for (const path of locks) edits.set(path, (await git.readObjects([`${head}:${path}`]))[0]);
  const tree = await editTree(git, merge.tree, edits);
  if (locks.length === 0) return { tree, conflicts: [] };

  const written = await pool.use([CHECK_SLOT], signal, (slot) =>
    withLog(context, `${stepId}-relock`, async (log) => {
      await slot.reset(await holdTree(git, tree, head), state.settings.caches);
      slot.expireSetup();
      for (const path of locks) {
        const options = {
          ...commandOptions(slot, slotUse(context, head, log)),
          cwd: join(slot.folder, dirname(path)),
        };
        if ((await runShell(relockOf(path) as string, options)).exit !== 0) return false;
        // Through the index, so that line endings and filters are undone as in any commit.
        await slot.git.call(["update-index", "--add", "--remove", "--", path]);
        edits.set(path, (await slot.git.readObjects([`:0:${path}`]))[0]);
      }
      return true;
    }),
  );
  return written ? { tree: await editTree(git, merge.tree, edits), conflicts: [] } : merge;
}
