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
  for (const [index, name] of (await git.fields(["ls-files", "-z"])).entries()) {
    const path = join(git.cwd, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isFile() && found.mtimeMs >= second * 1000) lutimesSync(path, second - 1, second - 1);
    if (index % FILES_PER_TURN === FILES_PER_TURN - 1) await nextTurn();
  }
  await git.call(["update-index", "-q", "--ignore-submodules", "--refresh"], { allow: [1] });
}
