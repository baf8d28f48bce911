// Merging, editing and committing with no checkout.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, UserError } from "../../core/errors.ts";
import { early } from "../early.ts";
import { type Git, GitError, PLAIN_INDEX } from "./git.ts";

export interface Merge {
  /** With conflicts, it holds their markers. */
  tree: string;
  conflicts: string[];
}

export interface CommitFacts {
  commit: string;
  tree: string;
  author: NodeJS.ProcessEnv;
  message: string;
}

const SIGNING_MS = 300_000;

/** For commits that only hold work, and never reach a branch. */
const STEPWELL_IDENTITY = {
  GIT_AUTHOR_NAME: "Stepwell",
  GIT_AUTHOR_EMAIL: "stepwell@localhost",
  GIT_COMMITTER_NAME: "Stepwell",
  GIT_COMMITTER_EMAIL: "stepwell@localhost",
};

export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const { exit, bytes, stderr } = await git.call(args, { allow: [1] });
  const [tree, ...paths] = bytes.toString().split("\0").filter(Boolean);
  if (!tree) throw new GitError(`git merge-tree failed: ${stderr.trim()}`);
  // Some conflicts, such as over a renamed folder, belong to no one file.
  return { tree, conflicts: exit === 1 && paths.length === 0 ? ["."] : [...new Set(paths)] };
}

/** Applies only what `commit` changed since `parent`, whether or not `onto` descends from `parent`. */
export async function pickOnto(
  git: Git,
  onto: string,
  { commit, parent }: { commit: string; parent: string },
): Promise<Merge> {
  // Git before 2.40 cannot be told the merge base, so it is given a commit that has it.
  return mergeCommits(git, await holdTree(git, `${onto}^{tree}`, parent), commit);
}

export function holdTree(
  git: Git,
  tree: string,
  parent: string,
  message = "Work in progress",
): Promise<string> {
  return git.text(["commit-tree", "--no-gpg-sign", "-p", parent, tree], {
    input: message,
    env: STEPWELL_IDENTITY,
  });
}

export async function wantsSigning(git: Git): Promise<boolean> {
  return (await git.text(["config", "--type=bool", "commit.gpgSign"], { allow: [1] })) === "true";
}

interface NewCommit {
  parents: string[];
  message: string;
  author?: NodeJS.ProcessEnv;
  sign: boolean;
  /** How long a signer may wait, as for a passphrase. */
  patienceMs?: number;
  signal?: AbortSignal;
}

export function signingFailure(said: string): UserError {
  return new UserError(
    `Git could not sign a commit. Unlock your key, or mend your signing set-up until “git commit” works with no prompt. ${said}`,
  );
}

export async function commitTree(
  git: Git,
  tree: string,
  { parents, message, author, sign, patienceMs = SIGNING_MS, signal }: NewCommit,
): Promise<string> {
  const commit = (how: string, until?: AbortSignal): Promise<string> =>
    git.text(["commit-tree", how, ...parents.flatMap((parent) => ["-p", parent]), tree], {
      input: message,
      env: author,
      signal: until,
    });
  if (!sign) return commit("--no-gpg-sign");
  const timeout = AbortSignal.timeout(patienceMs);
  try {
    return await commit("-S", AbortSignal.any([timeout, ...(signal ? [signal] : [])]));
  } catch (error) {
    signal?.throwIfAborted();
    // If this fails too, signing is not to blame.
    await commit("--no-gpg-sign");
    throw signingFailure(timeout.aborted ? "The signer did not answer, and was ended." : messageOf(error));
  }
}

/** A commit with no files and no parent. */
export async function emptyCommit(git: Git, message: string, sign: boolean): Promise<string> {
  return commitTree(git, await git.text(["mktree"], { input: "" }), { parents: [], message, sign });
}

export async function readCommits(git: Git, commits: string[]): Promise<Map<string, CommitFacts>> {
  const args = [
    "log",
    "--no-walk=unsorted",
    "--stdin",
    "-z",
    "--encoding=UTF-8",
    "--format=%H%n%T%n%an%n%ae%n%aI%n%B",
  ];
  const records = await git.fields(args, { input: `${commits.join("\n")}\n` });
  return new Map(
    records.map((record) => {
      const [commit = "", tree = "", name, email, date, ...message] = record.split("\n");
      const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
      return [commit, { commit, tree, author, message: message.join("\n") }];
    }),
  );
}

/** The tree that results from `change`, which gets an index of its own, never the user's. */
export async function withIndex(
  from: Git,
  start: string,
  change: (git: Git) => Promise<unknown>,
): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "stepwell-index-"));
  const git = from.with(PLAIN_INDEX, { GIT_INDEX_FILE: join(folder, "index") });
  try {
    await git.call(["read-tree", start]);
    await change(git);
    return await git.text(["write-tree"]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Replaces files, or with `undefined` removes them. Each keeps the mode it has in `start`, or else in `modesFrom`. */
export function editTree(
  git: Git,
  start: string,
  edits: Map<string, Uint8Array | undefined>,
  modesFrom = start,
): Promise<string> {
  const lines = early(indexLines(git, edits, [...new Set([modesFrom, start])]));
  return withIndex(git, start, async (indexed) =>
    indexed.call(["update-index", "-z", "--index-info"], { input: await lines }),
  );
}

/** Stores the new contents. Of `trees`, the last that has a file gives its mode. */
async function indexLines(
  git: Git,
  edits: Map<string, Uint8Array | undefined>,
  trees: string[],
): Promise<string> {
  const modes = new Map<string, string>();
  // Too many paths for one command line are looked for in the whole tree.
  const paths = edits.size > 100 ? [] : [...edits.keys()];
  for (const tree of trees) {
    for (const entry of await git.fields(["ls-tree", "-r", "-z", tree, "--", ...paths])) {
      modes.set(entry.slice(entry.indexOf("\t") + 1), entry.slice(0, 6));
    }
  }
  let lines = "";
  for (const [path, content] of edits) {
    const blob =
      content && (await git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: content }));
    lines += blob
      ? `${modes.get(path) ?? "100644"} ${blob}\t${path}\0`
      : `0 ${"0".repeat(trees[0]?.length ?? 0)}\t${path}\0`;
  }
  return lines;
}
