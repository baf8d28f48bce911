import type { Tampering } from "../../core/changes.ts";
import { undoTampering } from "../../core/inspection/tampering.ts";
import { isRed } from "../../core/stages/commands.ts";
import { unitOf } from "../../core/state.ts";
import type { Outcomes, Work } from "../../core/steps.ts";
import { changeRefs } from "../../host/git/repository.ts";
import {
  type CommitFacts,
  commitTree,
  editTree,
  holdTree,
  type Merge,
  mergeCommits,
  pickOnto,
  readCommits,
} from "../../host/git/trees.ts";
import { withMarks } from "../write-back.ts";
import { runRound } from "./checks.ts";
import type { Performer, StepContext } from "./context.ts";
import { settleDependencies } from "./dependency-conflicts.ts";

/** A work's parent is a past tip, so a plain merge finds it as the base, unless the branch was rewritten. */
export function mergeWork(
  { repository, state }: Pick<StepContext, "repository" | "state">,
  onto: string,
  work: Work,
): Promise<Merge> {
  return state.adopted
    ? pickOnto(repository.git, onto, work)
    : mergeCommits(repository.git, onto, work.commit);
}

/** Merges a batch in memory and checks the result. Moving the tip is the core's decision. */
export const land: Performer<"land"> = async (step, context) => {
  const { git } = context.repository;
  const facts = await readCommits(git, [step.tip, ...step.works.map((work) => work.commit)]);
  const outcome: Outcomes["land"] = { merged: [], conflicts: [], empty: [], results: [], guarded: [] };
  let head: Pick<CommitFacts, "commit" | "tree"> = facts.get(step.tip) as CommitFacts;

  for (const [index, work] of step.works.entries()) {
    const unit = step.units[index] as string;
    const own = facts.get(work.commit) as CommitFacts;
    const direct = work.parent === head.commit;
    let merge = direct ? { tree: own.tree, conflicts: [] } : await mergeWork(context, head.commit, work);
    if (merge.conflicts.length > 0)
      merge = await settleDependencies(context, step.id, head.commit, work, merge);
    if (merge.conflicts.length > 0) outcome.conflicts.push({ unit, files: merge.conflicts });
    else if (merge.tree === head.tree) outcome.empty.push(unit);
    else {
      const tree = await withMarks(
        context.repository,
        context.state,
        merge.tree,
        unitOf(context.state, unit).tasks,
      );
      const commit =
        direct && tree === own.tree
          ? own.commit
          : await commitTree(git, tree, {
              ...own,
              parents: [head.commit],
              sign: context.pool.blueprint.signing,
              signal: context.signal,
              patienceMs: context.state.settings.timeouts.checkSilence * 1000 || undefined,
            });
      head = { commit, tree };
      outcome.merged.push({ unit, commit });
    }
  }
  if (outcome.merged.length === 0) return outcome;

  const units = new Set(outcome.merged.map(({ unit }) => unit));
  const checks = step.checks.filter(({ unit }) => unit === undefined || units.has(unit));
  const round = {
    name: step.id,
    ...head,
    base: step.tip,
    checks,
    stopAtFailure: true,
    rerun: units.size === 1,
  };
  // A commit that the merge made has no ref yet, and the journal must not name one that git could prune.
  const unheld = facts.has(head.commit) ? [] : [{ ref: `${context.folder.refs}/candidate`, to: head.commit }];
  await changeRefs(git, unheld);
  outcome.results = await runRound(context, round);
  if (step.guard.length > 0 && !outcome.results.some(isRed)) {
    const tree = await withoutTampering(context, step.tip, head.commit, step.guard);
    const commit = await holdTree(git, tree, step.tip);
    outcome.guarded = await runRound(context, {
      ...round,
      checks: [...step.reached, ...checks],
      name: `${step.id}-guard`,
      commit,
      tree,
    });
  }
  return outcome;
};

async function withoutTampering(
  { repository: { git } }: StepContext,
  tip: string,
  commit: string,
  guard: Tampering[],
): Promise<string> {
  const sides = await git.readObjects(guard.flatMap(({ file }) => [`${tip}:${file}`, `${commit}:${file}`]));
  const edits = new Map(
    guard.map((tampering, index) => {
      const [before, after] = [sides[index * 2], sides[index * 2 + 1]];
      const text = undoTampering(tampering, before?.toString(), after?.toString());
      // The bytes themselves where it goes back whole, as a fixture need not be text.
      return [
        tampering.file,
        text === undefined ? undefined : text === before?.toString() ? before : Buffer.from(text),
      ];
    }),
  );
  return editTree(git, commit, edits, tip);
}
