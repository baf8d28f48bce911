// The run's refs, and what to do when someone else has moved its branch.
import {
  changeRefs,
  checkoutOf,
  isBeingRebased,
  listRefs,
  type RefChange,
} from "../../host/git/repository.ts";
import { commitTree, mergeCommits } from "../../host/git/trees.ts";
import { restorePlan } from "../plan-copies.ts";
import { runRound } from "./checks.ts";
import type { Performer } from "./context.ts";

export const publish: Performer<"publish"> = async ({ tip, branchAt }, { repository, folder, state }) => {
  const { git } = repository;
  const branch = `refs/heads/${state.branch}`;
  const own: RefChange = { ref: `${folder.refs}/tip`, to: tip };
  // Moving a branch that is checked out would make the user's next commit undo the landing.
  const inUse = !!(await checkoutOf(repository, state.branch)) || isBeingRebased(repository, state.branch);
  const move = (from: string | undefined): Promise<void> =>
    changeRefs(git, [own, { ref: branch, to: tip, from: from ?? null }]);
  // Nearly always the branch is where it was left, and the swap itself proves that.
  if (!inUse) {
    try {
      await move(branchAt);
      return { branch: "moved" };
    } catch {
      // Where it is now decides. Any other fault comes up again below.
    }
  }
  const current = (await listRefs(git, branch)).get(branch);
  const foreign = current !== undefined && current !== tip && current !== branchAt;
  const follows = !foreign && (current === tip || !inUse);
  await (follows ? move(current) : changeRefs(git, [own]));
  return { branch: foreign ? "foreign" : follows ? "moved" : "checked-out" };
};

export const adopt: Performer<"adopt"> = async ({ id, theirs, tip, branchAt, checks }, context) => {
  const { git } = context.repository;
  let head = theirs;
  // Tasks may have landed since the branch last followed the tip.
  if (tip !== branchAt && !(await git.isAncestor(tip, theirs))) {
    const { tree, conflicts } = await mergeCommits(git, tip, theirs);
    if (conflicts.length > 0) return { conflicts };
    const message = `Merge commits made on ${context.state.branch}\n\nStepwell-Run: ${context.state.run}\n`;
    head = await commitTree(git, tree, {
      parents: [theirs, tip],
      message,
      sign: context.pool.blueprint.signing,
    });
  }
  const { refs } = context.folder;
  await changeRefs(git, [
    { ref: `${refs}/saved/${id}-ours`, to: tip },
    { ref: `${refs}/saved/${id}`, to: head },
  ]);
  return {
    head,
    results: await runRound(context, { name: id, commit: head, base: tip, checks, rerun: true }),
  };
};

export const restore: Performer<"restore"> = async ({ id, what, theirs }, context) => {
  const { repository, folder, state } = context;
  if (what === "plan") return restorePlan(folder, state, theirs);
  const checkout = await checkoutOf(repository, state.branch);
  if (checkout)
    return {
      refusal: `${state.branch} is checked out in ${checkout}, so it cannot be put back. Switch away from it first.`,
    };
  const branch = `refs/heads/${state.branch}`;
  const savedAs = `${folder.refs}/saved/${id}`;
  if ((await repository.git.resolve(branch)) === theirs) {
    await changeRefs(repository.git, [
      { ref: savedAs, to: theirs },
      { ref: branch, to: state.published?.branchAt, from: theirs },
    ]);
  }
  return { savedAs };
};
