// What the user does with a run's result, outside its journal: try it, tidy up after it.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import { count, oneLine } from "../core/text.ts";
import { changeRefs, checkoutOf, listRefs, type Repository } from "../host/git/repository.ts";
import { holdTree } from "../host/git/trees.ts";
import { RunFolder } from "../host/run-folder.ts";
import { drawBlueprint } from "../host/slots/blueprint.ts";
import { Pool } from "../host/slots/pool.ts";
import { prepareSlot, SetupFailure } from "../host/slots/setup.ts";
import { ontoBase } from "./onto-base.ts";
import { dropSpentRefs } from "./ownership.ts";
import { slotUse, withLog } from "./performers/context.ts";

export async function openResult(repository: Repository, state: State, task?: string): Promise<string> {
  if (state.approvedAt === undefined)
    throw new UserError(`Run ${state.run} was not approved, so it has no result to open.`);
  const folder = new RunFolder(repository, state.run);
  const bench = {
    folder,
    state,
    pool: new Pool(repository, await drawBlueprint(repository)),
    signal: new AbortController().signal,
  };
  const commit = task === undefined ? state.tip : await lastChecked(repository, state, task);
  const name = `${state.run}-${task === undefined ? "result" : "checked"}`;
  return bench.pool.use([name], bench.signal, async (slot) => {
    // Already there: whatever the user has tried in it stays.
    if (slot.record.holder?.base === commit && existsSync(slot.folder)) return slot.folder;
    await withLog(bench, "open", (log) =>
      prepareSlot(slot, commit, slotUse(bench, state.base.commit, log)),
    ).catch((error) => {
      throw error instanceof SetupFailure
        ? new UserError(`The set-up “${oneLine(error.command)}” failed in ${slot.folder}:\n${error.message}`)
        : error;
    });
    slot.remember({ holder: { ref: `${folder.refs}/saved/result-${Date.now()}`, base: commit } });
    return slot.folder;
  });
}

/** A merge that failed its checks was never kept, so its tree is given a commit here. */
async function lastChecked({ git }: Repository, state: State, task: string): Promise<string> {
  const last = state.unitOfTask.get(task)?.evidence.findLast((each) => each.type === "check");
  if (!last) throw new UserError(`No check has run on task ${task} yet.`);
  return holdTree(git, last.result.tree, last.result.base);
}

async function isMerged(repository: Repository, state: State, commit: string): Promise<boolean> {
  const { git } = repository;
  const base =
    state.base.branch === "HEAD" ? undefined : await git.resolve(`refs/heads/${state.base.branch}`);
  if (!base) return false;
  // After a squash the commits are not there, but merging them would change nothing.
  const merge = await ontoBase(repository, state, base, commit).catch(() => undefined);
  return merge?.conflicts.length === 0 && merge.tree === (await git.treeOf(base));
}

/** Journals, reports and each run's tip ref always stay. */
export async function clean(
  repository: Repository,
  chosen: State[],
  all: State[],
): Promise<{ removed: string[]; kept: string[] }> {
  const { git } = repository;
  const [removed, kept]: [string[], string[]] = [[], []];
  const pool = new Pool(repository, await drawBlueprint(repository));
  const isOver = (state: State): boolean => !!state.ended && state.ended.outcome !== "failed";
  const removeSlots = async (names: string[], what: string): Promise<void> => {
    const present = names.filter((name) => existsSync(pool.place(name).folder));
    let gone = 0;
    for (const name of present) {
      await pool.useIfFree(name, async (slot) => {
        await slot.rescue();
        await slot.discard();
        await rm(join(slot.place.state, "exchange"), { recursive: true, force: true });
        gone++;
      });
    }
    if (gone > 0) removed.push(count(gone, what));
    if (gone < present.length) kept.push(`${count(present.length - gone, what)}: in use`);
  };

  for (const state of chosen) {
    if (!isOver(state)) {
      kept.push(`Run ${state.run}: it has not finished`);
      continue;
    }
    const folder = new RunFolder(repository, state.run);
    await removeSlots(
      pool
        .names()
        .filter(
          (name) => name.replace(/-(?:result|checked|task-\d+)$/, "") === state.run && name !== state.run,
        ),
      "opened folder",
    );
    await dropSpentRefs({ repository, folder, state });
    const ref = `refs/heads/${state.branch}`;
    const commit = await git.resolve(ref);
    const reason =
      commit &&
      ((all.some((other) => !isOver(other) && other.base.branch === state.branch) &&
        "another run is stacked on it") ||
        ((await checkoutOf(repository, state.branch)) && "it is checked out") ||
        (!(await isMerged(repository, state, commit)) && `it is not merged into ${state.base.branch}`));
    if (reason) kept.push(`Branch ${state.branch}: ${reason}`);
    else if (commit) {
      await changeRefs(git, [{ ref, from: commit }]);
      removed.push(`Branch ${state.branch}`);
    }
    const saved = await listRefs(git, `${folder.refs}/work`, `${folder.refs}/saved`);
    if (saved.size > 0)
      kept.push(`${count(saved.size, "ref")} under ${folder.refs}/: work that never landed`);
  }
  if (all.every(isOver))
    await removeSlots(
      pool.names().filter((name) => /^slot-\d+$/.test(name)),
      "slot",
    );
  return { removed, kept };
}
