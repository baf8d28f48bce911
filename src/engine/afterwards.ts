// What the user does with a run's result, outside its journal: look at it, try it, tidy up after it.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import { count, oneLine } from "../core/text.ts";
import { changeRefs, checkoutOf, listRefs, type Repository } from "../host/git/repository.ts";
import { RunFolder } from "../host/run-folder.ts";
import { drawBlueprint } from "../host/slots/blueprint.ts";
import { Pool } from "../host/slots/pool.ts";
import { prepareSlot, SetupFailure } from "../host/slots/setup.ts";
import type { Diff } from "./api.ts";
import { ontoBase } from "./onto-base.ts";
import { dropSpentRefs } from "./ownership.ts";
import { slotUse, withLog } from "./performers/context.ts";

export async function diffOf({ git }: Repository, state: State, task?: string): Promise<Diff> {
  const unit = task === undefined ? undefined : state.unitOfTask.get(task);
  const landed = unit?.commits.map((commit) => ({ parent: `${commit}^`, commit })) ?? [];
  const ranges =
    task === undefined
      ? [{ parent: state.base.commit, commit: state.tip }]
      : unit?.work
        ? [unit.work]
        : landed;
  const files = new Map<string, Diff["files"][number]>();
  for (const { parent, commit } of ranges) {
    const fields = await git.fields(["diff-tree", "-r", "-z", "-M", "--name-status", parent, commit]);
    for (let at = 0; at < fields.length; ) {
      const status = fields[at++] as string;
      const from = fields[at++] as string;
      const path = status.startsWith("R") ? (fields[at++] as string) : from;
      const first = files.get(from);
      files.delete(from);
      const before = first ? first.before : status === "A" ? null : { commit: parent, path: from };
      files.set(path, { path, before, after: status === "D" ? null : { commit, path } });
    }
  }
  return {
    title: task === undefined ? state.plan.title : `${task} ${state.tasks.get(task)?.title}`,
    files: [...files.values()],
  };
}

export async function openResult(repository: Repository, state: State): Promise<string> {
  if (state.approvedAt === undefined)
    throw new UserError(`Run ${state.run} was not approved, so it has no result to open.`);
  const folder = new RunFolder(repository, state.run);
  const bench = {
    folder,
    state,
    pool: new Pool(repository, await drawBlueprint(repository)),
    signal: new AbortController().signal,
  };
  return bench.pool.use([`${state.run}-result`], bench.signal, async (slot) => {
    // Already there: whatever the user has tried in it stays.
    if (slot.record.holder?.base === state.tip && existsSync(slot.folder)) return slot.folder;
    await withLog(bench, "open", (log) =>
      prepareSlot(slot, state.tip, slotUse(bench, state.base.commit, log)),
    ).catch((error) => {
      throw error instanceof SetupFailure
        ? new UserError(`The set-up “${oneLine(error.command)}” failed in ${slot.folder}:\n${error.message}`)
        : error;
    });
    slot.remember({ holder: { ref: `${folder.refs}/saved/result-${Date.now()}`, base: state.tip } });
    return slot.folder;
  });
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
        .filter((name) => name.replace(/-(?:result|task-\d+)$/, "") === state.run && name !== state.run),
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
