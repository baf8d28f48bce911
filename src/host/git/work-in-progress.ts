// What the user is in the middle of. Everything here only reads, and never refreshes the index.
import type { Git } from "./git.ts";

const STAT_LINES = 20;
const COMMITS = 5;
const MOST_LISTED = 10;
/** Long-lived branches hold releases, not unfinished work. */
const NO_WORK_BRANCH = /^(?:stepwell\/|(?:main|master|trunk|develop|gh-pages)$)/;

async function lines(git: Git, args: string[]): Promise<string[]> {
  return (await git.text(args)).split("\n").filter(Boolean);
}

/** Staged and unstaged changes to tracked files. */
export async function uncommittedStat(git: Git): Promise<string> {
  const base = (await git.resolve("HEAD")) ?? (await git.emptyTree());
  // `git diff` would write the index when it finds a file that was only touched.
  const stat = await lines(git, ["-c", "core.quotePath=false", "diff-index", "-M", "--stat=120", base, "--"]);
  return stat.length > STAT_LINES ? (stat.at(-1) ?? "").trim() : stat.join("\n");
}

export function lastSubjects(git: Git): Promise<string[]> {
  return lines(git, ["log", `-${COMMITS}`, "--format=%s", "HEAD", "--"]);
}

/** Those with commits that HEAD lacks, the latest first. */
export async function unmergedBranches(git: Git): Promise<string[]> {
  const asked = ["--no-merged=HEAD", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"];
  const names = await lines(git, ["for-each-ref", ...asked]);
  return names.filter((name) => !NO_WORK_BRANCH.test(name)).slice(0, MOST_LISTED);
}

export function stashes(git: Git): Promise<string[]> {
  return lines(git, ["stash", "list", `-${MOST_LISTED}`, "--format=%gd: %gs"]);
}
