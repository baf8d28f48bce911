import { lstatSync, lutimesSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Git } from "../git/git.ts";

const FILES_PER_TURN = 1000;

/**
 * Git cannot tell by its time whether a file from the same second as the index was edited, so it reads every
 * such file in every call. Dating a new checkout back ends that, and any edit still changes the time.
 * Only for a new checkout: build output that is already there would pass for newer than its sources.
 */
export async function dateBack(git: Git): Promise<void> {
  const second = Math.floor(Date.now() / 1000);
  const recent: { path: string; size: number }[] = [];
  let oldest = second;
  await inTurns(await git.fields(["ls-files", "-z"]), (name) => {
    const path = join(git.cwd, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found?.isFile()) return;
    oldest = Math.min(oldest, Math.floor(found.mtimeMs / 1000));
    if (found.mtimeMs >= second * 1000) recent.push({ path, size: found.size });
  });
  // No two of one size share a time, or a copy of one over the other that keeps its time would go unseen.
  const lastGiven = new Map<number, number>();
  await inTurns(recent, ({ path, size }) => {
    const time = (lastGiven.get(size) ?? oldest) - 1;
    lastGiven.set(size, time);
    lutimesSync(path, time, time);
  });
  await git.call(["update-index", "-q", "--ignore-submodules", "--refresh"], { allow: [1] });
}

async function inTurns<Item>(items: Item[], work: (item: Item) => void): Promise<void> {
  for (const [index, item] of items.entries()) {
    work(item);
    if (index % FILES_PER_TURN === FILES_PER_TURN - 1) await nextTurn();
  }
}
