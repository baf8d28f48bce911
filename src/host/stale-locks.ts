// A git that was killed leaves its lock files, and git never removes them. Stepwell removes one only if it is
// Stepwell's own, and no git that could be holding it is still running.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "./error-code.ts";
import { readJson } from "./files.ts";
import type { Repository } from "./git/repository.ts";
import { identify, isAlive, ownIdentity, type ProcessIdentity } from "./identity.ts";
import { isWithin } from "./paths.ts";
import { findProcesses } from "./process-details.ts";

/** Written before git takes locks that the user's own tools take too. */
interface Notice {
  owner: ProcessIdentity;
  locks: string[];
}

/** After this a lock is left alone, and git's own complaint about it is shown. */
const PATIENCE_MS = 10_000;
/** Programs that embed git show as no git process. They hold a lock for a moment only. */
const MOMENT_MS = 1000;
const POLL_MS = 50;
/** Loose, since its path may hold spaces, and to miss one is the worse mistake. */
const GIT = /(?:^|[\\/])git(?:-[\w-]+)?(?:\.exe)?"? /;
/** These take no lock, and live as long as a pager or an editor does. */
const ONLY_READS =
  /^\S+ (?:(?:-[cC] \S+|--\S+) )*(?:log|show|diff|blame|grep|cat-file|check-ignore|check-attr)(?: |$)|--daemon\b/;

function noticesFolder({ store }: Repository): string {
  return join(store, "locking");
}

/** For git calls that lock more than Stepwell's own refs. `locks` are the files that a kill could leave. */
export async function whileLocking<Result>(
  repository: Repository,
  locks: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  if (locks.length === 0) return work();
  const path = join(noticesFolder(repository), randomUUID());
  const notice: Notice = { owner: ownIdentity(), locks };
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, JSON.stringify(notice), { flush: true });
    return await work();
  } finally {
    rmSync(path, { force: true });
  }
}

/** Where refs are kept in a reftable, moving any of them takes the one lock that all share. */
export function reftableLocks(gitFolder: string): string[] {
  const folder = join(gitFolder, "reftable");
  return existsSync(folder) ? [join(folder, "tables.list.lock")] : [];
}

/** Deleting any ref takes these. */
export function packedRefsLocks({ common }: Repository): string[] {
  return [
    ...["packed-refs.lock", "packed-refs.new"].map((name) => join(common, name)),
    ...reftableLocks(common),
  ];
}

/** Also waits for a git that outlived a killed Stepwell. With no crash behind it, this starts no process. */
export async function clearStaleLocks(repository: Repository, signal: AbortSignal): Promise<void> {
  const notices = filesIn(noticesFolder(repository)).flatMap((path) => {
    const notice = readJson<Notice>(path);
    return notice && !isAlive(notice.owner) ? { path, ...notice } : [];
  });
  const announced = notices.flatMap(({ path, locks }) =>
    locks.filter((lock) => changedAt(lock) >= changedAt(path)),
  );
  const own = ["refs/stepwell", "refs/heads/stepwell"]
    .flatMap((refs) => filesIn(join(repository.common, refs)))
    .filter((path) => path.endsWith(".lock"));
  if (notices.length + own.length === 0) return;

  // Marked before the search for gits: whoever made one of these very files was running by then.
  const suspects = new Map([...announced, ...own].map((lock) => [lock, markOf(lock)]));
  const standing = (): string[] =>
    [...suspects].filter(([lock, mark]) => mark !== undefined && markOf(lock) === mark).map(([lock]) => lock);
  const gits = await gitsAtWork(repository);
  const began = performance.now();
  const waited = (): number => performance.now() - began;
  const isFresh = (lock: string): boolean => waited() < MOMENT_MS && Date.now() - changedAt(lock) < MOMENT_MS;
  while (gits.some(isAlive) || standing().some(isFresh)) {
    if (signal.aborted || waited() > PATIENCE_MS || notices.length + standing().length === 0) return;
    await sleep(POLL_MS);
  }
  for (const path of [...standing(), ...notices.map((notice) => notice.path)]) rmSync(path, { force: true });
}

/** In doubt about where one works, it counts. */
async function gitsAtWork(repository: Repository): Promise<ProcessIdentity[]> {
  const places = checkoutsOf(repository);
  const gits = await findProcesses(({ command }) => GIT.test(command) && !ONLY_READS.test(command));
  return gits
    .filter(
      ({ folder, command, environment }) =>
        folder === undefined ||
        places.some((place) => isWithin(place, folder) || command.includes(place)) ||
        /(?:^| )GIT_DIR=| --git-dir/.test(`${command} ${environment}`),
    )
    .flatMap(({ pid }) => identify(pid) ?? []);
}

function checkoutsOf({ root, common }: Repository): string[] {
  const linked = filesIn(join(common, "worktrees"))
    .filter((path) => basename(path) === "gitdir")
    .map((path) => dirname(resolve(dirname(path), readFileSync(path, "utf8").trim())));
  return [root, basename(common) === ".git" ? dirname(common) : common, ...linked];
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  } catch (error) {
    if (!hasCode(error, "ENOENT", "ENOTDIR")) throw error;
    // Git removes a folder of refs when it is empty, which can happen in the middle of the listing.
    return hasCode(error, "ENOENT") && existsSync(folder) ? filesIn(folder) : [];
  }
}

/** NaN if there is no such file. */
function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;
}

/** Differs once a lock has been written to, or given up and taken again. */
function markOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
}
