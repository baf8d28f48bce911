// A slot has no remote, so what a partial clone lacks is fetched into the user's repository, as their own git would.
import { messageOf, UserError } from "../../core/errors.ts";
import type { Repository } from "../git/repository.ts";

export const FETCH_MS = 1_800_000;

export async function fetchMissingObjects(
  { git, root }: Repository,
  remote: string,
  tree: string,
): Promise<void> {
  // A fetched tree can name further objects that are missing.
  for (let asked = ""; ; ) {
    const listed = await git.text([
      "rev-list",
      "--objects",
      "--no-walk",
      "--quiet",
      "--missing=print",
      tree,
      "--",
    ]);
    const missing = listed.replaceAll("?", "");
    if (missing === asked || missing === "") return;
    asked = missing;
    const only = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"];
    await git
      .with(["fetch.negotiationAlgorithm=noop"])
      .call(["fetch", "--quiet", ...only, "--stdin", "--", remote], {
        input: `${missing}\n`,
        signal: AbortSignal.timeout(FETCH_MS),
      })
      .catch((error) => {
        throw new UserError(
          `${root} is a partial clone, and the files that it lacks could not be fetched from ${remote}. Try again when “git fetch ${remote}” works with no prompt. ${messageOf(error)}`,
        );
      });
  }
}
