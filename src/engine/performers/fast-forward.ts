// Moves a branch of the user's, and the files of its checkout. Git writes those one by one, so a kill or a full
// disk can stop it half-way. What it had written is then taken back, and the move is all or nothing.
import { existsSync, lstatSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { attempt } from "../../host/attempt.ts";
import { readJson } from "../../host/files.ts";
import { Git } from "../../host/git/git.ts";
import { changeRefs } from "../../host/git/repository.ts";
import { clearStaleLocks, reftableLocks, whileLocking } from "../../host/stale-locks.ts";
import type { StepContext } from "./context.ts";

interface Move {
  branch: string;
  /** Absent if the branch has no commit yet. */
  from?: string;
  to: string;
  checkout?: string;
}

/** On disk while git is at work. */
interface Moving extends Move {
  checkout: string;
  /** Those that git may take. */
  locks: string[];
  /** The tree that the files start from. */
  start: string;
  /** The files that the move changes, less those that the user had deleted or staged. */
  paths: string[];
}

/** A write that was cut short ends at a multiple of this. */
const BLOCK_BYTES = 512;

export async function fastForward(context: StepContext, move: Move): Promise<void> {
  const { repository, folder } = context;
  const { branch, from, to, checkout } = move;
  const ref = `refs/heads/${branch}`;
  const refLock = join(repository.common, `${ref}.lock`);
  if (!checkout)
    return whileLocking(repository, [refLock], () => changeRefs(repository.git, [{ ref, to, from }]));

  const git = gitIn(context, checkout);
  const gitFolder = await git.text(["rev-parse", "--absolute-git-dir"]);
  const own = ["index", "HEAD", "ORIG_HEAD", "AUTO_MERGE"].map((name) => join(gitFolder, `${name}.lock`));
  const locks = [refLock, ...own, ...reftableLocks(gitFolder)];
  const start = from ?? (await git.emptyTree());
  const [changed, deleted, staged] = await Promise.all([
    git.changedFiles(start, to),
    git.fields(["ls-files", "-z", "--deleted"]),
    unlikeIndex(git, start),
  ]);
  const theirs = new Set([...deleted, ...staged]);
  const moving: Moving = {
    ...move,
    checkout,
    locks,
    start,
    paths: changed.filter((path) => !theirs.has(path)),
  };
  await writeFile(folder.moving, JSON.stringify(moving), { flush: true });
  await whileLocking(repository, locks, async () => {
    // Git itself refuses to overwrite uncommitted, untracked or ignored files.
    const merge = [
      "merge",
      "--ff-only",
      "--no-squash",
      "--no-autostash",
      "--no-overwrite-ignore",
      "--quiet",
      to,
    ];
    try {
      const { exit, stderr } = await git.call(merge, { allow: [1, 128] });
      if (exit !== 0)
        throw new UserError(`Your files in ${checkout} were left as they are. Git said: ${stderr.trim()}`);
    } catch (error) {
      await takeBack(context, moving);
      throw error;
    }
    rmSync(folder.moving);
  });
}

/** Undoes a move that was cut short, if there is one. */
export async function takeBackUnfinishedMove(context: StepContext): Promise<void> {
  const { repository, folder, signal } = context;
  const move = readJson<Moving>(folder.moving);
  if (!move) return;
  await clearStaleLocks(repository, signal);
  await whileLocking(repository, move.locks, () => takeBack(context, move));
}

function gitIn({ repository }: StepContext, checkout: string): Git {
  return new Git(checkout, repository.git.env, ["core.fsync=reference,index"]);
}

/** Writes nothing until it has freed what git wrote, since the disk may be full. */
async function takeBack(context: StepContext, move: Moving): Promise<void> {
  const { moving } = context.folder;
  const git = gitIn(context, move.checkout);
  if (existsSync(move.checkout) && (await git.resolve("HEAD")) === move.from)
    await restoreFiles(git, move, statSync(moving).mtimeMs);
  rmSync(moving);
}

/** Touches only what git wrote after `since`, so nothing of the user's, from before or after, is lost. */
async function restoreFiles(git: Git, { start, to, paths }: Moving, since: number): Promise<void> {
  const [unlikeStart, unlikeEnd] = await Promise.all([unlikeIndex(git, start), unlikeIndex(git, to)]);
  // Git replaces the index last, and all at once.
  if (paths.length > 0 && paths.every((path) => !unlikeEnd.has(path))) {
    // It refuses if the user has edited one of the new files since. The move can then only be finished.
    await git.call(["read-tree", "-m", "-u", to, start], { allow: [128] });
    return;
  }
  const written: string[] = [];
  for (const path of paths)
    if (!unlikeStart.has(path) && (await wasWritten(git, path, to, since))) written.push(path);
  for (const path of written) if (entryAt(git, path)) rmSync(join(git.cwd, path));
  const tracked = new Set(await git.fields(["ls-files", "-z"]));
  const input = written
    .filter((path) => tracked.has(path))
    .map((path) => `${path}\0`)
    .join("");
  if (input) await git.call(["checkout-index", "--index", "--force", "-z", "--stdin"], { input });
}

async function unlikeIndex(git: Git, tree: string): Promise<Set<string>> {
  return new Set(
    await git.fields(["diff-index", "--cached", "-z", "--name-only", "--no-renames", tree, "--"]),
  );
}

function entryAt(git: Git, path: string): ReturnType<typeof lstatSync> {
  return attempt(() => lstatSync(join(git.cwd, path)));
}

/** Git removes a file before it writes the new one, so it may be missing, cut short or whole. */
async function wasWritten(git: Git, path: string, to: string, since: number): Promise<boolean> {
  const entry = entryAt(git, path);
  if (!entry) return true;
  if (entry.isDirectory() || entry.mtimeMs < since) return false;
  const file = join(git.cwd, path);
  const found = entry.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  const { exit, bytes } = await git.call(["cat-file", "--filters", `${to}:${path}`], { allow: [128] });
  const couldEndHere = found.length === bytes.length || found.length % BLOCK_BYTES === 0;
  return exit === 0 && couldEndHere && bytes.subarray(0, found.length).equals(found);
}
