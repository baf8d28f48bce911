// Merging, editing and committing with no checkout.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "./git.ts";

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
  if (!tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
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

export function commitTree(
  git: Git,
  tree: string,
  {
    parents,
    message,
    author,
    sign,
  }: { parents: string[]; message: string; author?: NodeJS.ProcessEnv; sign: boolean },
): Promise<string> {
  const args = [
    "commit-tree",
    sign ? "-S" : "--no-gpg-sign",
    ...parents.flatMap((parent) => ["-p", parent]),
    tree,
  ];
  return git.text(args, { input: message, env: author });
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
  git: Git,
  start: string,
  change: (env: NodeJS.ProcessEnv) => Promise<unknown>,
): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "stepwell-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    await git.call(["read-tree", start], { env });
    await change(env);
    return await git.text(["write-tree"], { env });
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
  return withIndex(git, start, async (env) => {
    const modes = new Map<string, string>();
    // Too many paths for one command line are looked for in the whole tree.
    const paths = edits.size > 100 ? [] : [...edits.keys()];
    for (const tree of new Set([modesFrom, start])) {
      for (const entry of await git.fields(["ls-tree", "-r", "-z", tree, "--", ...paths])) {
        modes.set(entry.slice(entry.indexOf("\t") + 1), entry.slice(0, 6));
      }
    }
    let input = "";
    for (const [path, content] of edits) {
      const blob =
        content && (await git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: content }));
      input += blob
        ? `${modes.get(path) ?? "100644"} ${blob}\t${path}\0`
        : `0 ${"0".repeat(start.length)}\t${path}\0`;
    }
    await git.call(["update-index", "-z", "--index-info"], { env, input });
  });
}
