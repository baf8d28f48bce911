// The user's `git gc --prune=now` removes whatever no ref holds: a merge that was laid out in a slot, or a commit on its way to a ref.
import { type Git, GitError } from "../git/git.ts";

const MOST_TRIES = 3;

export async function despitePruning<Result>(
  work: () => Promise<Result>,
  recover: () => Promise<void>,
  mayRepeat = (error: unknown): boolean => error instanceof GitError,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === MOST_TRIES || !mayRepeat(error)) throw error;
      await recover();
    }
  }
}

/** Makes git read again the files whose objects are gone, which it would take for unchanged. True if there were any. */
export async function forgetPrunedObjects(git: Git): Promise<boolean> {
  const entries = (await git.fields(["ls-files", "-z", "--stage"])).filter(
    (entry) => !entry.startsWith("160000"),
  );
  const answers = await git.text(["cat-file", "--batch-check=%(objectname)"], {
    input: entries.map((entry) => `${entry.split(" ", 2)[1]}\n`).join(""),
  });
  const lines = answers.split("\n");
  const pruned = entries.filter((_, at) => lines[at]?.endsWith(" missing"));
  if (pruned.length > 0)
    await git.call(["update-index", "-z", "--index-info"], { input: `${pruned.join("\0")}\0` });
  return pruned.length > 0;
}
