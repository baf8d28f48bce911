import { lutimesSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../attempt.ts";
import { writeAnew } from "../files.ts";
import type { Git } from "../git/git.ts";

const FILES_PER_TURN = 1000;
/** Files get their times from a coarser clock. */
const CLOCK_LAG_MS = 10;
/** A file's mode, name, time and size, as the index has them. Git may change this layout, which would cost only speed. */
const ENTRY = /(\d+) \w+ \d\t([^\0]*)\0.*\n +mtime: (\d+).*\n.*\n.*\n +size: (\d+).*\n?/gy;

/**
 * Git cannot tell by its time whether a file from the same second as the index was edited, so it reads every
 * such file in every call. This ends that for a new checkout, in which nothing else is at work yet.
 */
export async function settleTimes(git: Git, checkoutMs: number): Promise<void> {
  const restOfSecond = 1000 - (Date.now() % 1000);
  // Dating files back takes about half as long as writing them did.
  const isQuicker = restOfSecond <= Math.min(checkoutMs, 1000) / 2;
  // Only the time of a file's last change tells of a copy that keeps its size and date, and Windows has none.
  if (!isQuicker || process.platform === "win32") return dateBack(git);
  await sleep(restOfSecond + CLOCK_LAG_MS);
  // Written anew, so that its time is by the disk's own clock.
  const index = join(git.cwd, ".git", "index");
  writeAnew(index, readFileSync(index));
}

/** Any edit still changes the time. Not for a used checkout: its build output would pass for newer than its sources. */
export async function dateBack(git: Git): Promise<void> {
  const second = Math.floor(Date.now() / 1000);
  const recent: { name: string; size: number }[] = [];
  let oldest = second;
  const listed = await git.text(["ls-files", "-z", "--stage", "--debug"]);
  for (const [, mode, name = "", time, size] of listed.matchAll(ENTRY)) {
    if (!mode?.startsWith("100")) continue;
    oldest = Math.min(oldest, Number(time));
    if (Number(time) >= second) recent.push({ name, size: Number(size) });
  }
  // No two of one size share a time, or a copy of one over the other that keeps its time would go unseen.
  const lastGiven = new Map<number, number>();
  for (const [index, { name, size }] of recent.entries()) {
    const time = (lastGiven.get(size) ?? oldest) - 1;
    lastGiven.set(size, time);
    // A name that is not UTF-8 is not found, and its file is simply read more often.
    attempt(() => lutimesSync(join(git.cwd, name), time, time));
    if (index % FILES_PER_TURN === FILES_PER_TURN - 1) await nextTurn();
  }
  await git.call(["update-index", "-q", "--ignore-submodules", "--refresh"], { allow: [1] });
}
