// Where names ignore case, as on macOS and Windows, git does not see that readme.md is now README.md.
// It would neither commit such a rename nor undo one.
import { readdir, readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../git/git.ts";

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const FLAG_BYTES = 2;

/** A slot's index is always of version 2. Reading it here spares every task on those systems a process. */
async function trackedPaths(folder: string, hashBytes: number): Promise<string[]> {
  const index = await readFile(join(folder, ".git", "index"));
  let at = HEADER_BYTES;
  return Array.from({ length: index.readUInt32BE(8) }, () => {
    const start = at + STAT_BYTES + hashBytes + FLAG_BYTES;
    const end = index.indexOf(0, start);
    // An entry is padded to a multiple of eight bytes, with at least one zero.
    at += (end - at + 8) & ~7;
    return index.toString("utf8", start, end);
  });
}

/** Tracked files and folders that are on disk only in another case, each with that spelling. Parents come first. */
async function findRespelled(root: string, paths: string[]): Promise<[tracked: string, onDisk: string][]> {
  const folders = new Map<string, Set<string>>();
  for (const path of paths) {
    let folder = "";
    for (const name of path.split("/")) {
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(name));
      folder += `${name}/`;
    }
  }
  const fold = (name: string): string => name.normalize().toLowerCase();
  const found = await Promise.all(
    [...folders].map(async ([folder, tracked]) => {
      const names = await readdir(join(root, folder)).catch(() => []);
      const present = new Set(names.map((name) => name.normalize()));
      // Two tracked names that differ only in case share one entry on disk, and that is no rename.
      const others = new Map(names.filter((name) => !tracked.has(name)).map((name) => [fold(name), name]));
      return [...tracked].flatMap((name): [string, string][] => {
        const other = !present.has(name.normalize()) && others.get(fold(name));
        return other ? [[folder + name, folder + other]] : [];
      });
    }),
  );
  return found.flat();
}

/** Takes renamed files out of the index, so that they are added under their new names. */
export async function dropOldSpellings(git: Git, hashBytes: number): Promise<void> {
  const paths = await trackedPaths(git.cwd, hashBytes);
  const old = (await findRespelled(git.cwd, paths)).map(([tracked]) => tracked);
  const dropped = paths.filter((path) => old.some((each) => path === each || path.startsWith(`${each}/`)));
  await git.updateIndex(["--force-remove"], dropped);
}

/** After a checkout, so that the next task does not inherit a rename. */
export async function restoreSpellings(folder: string, hashBytes: number): Promise<void> {
  for (const [tracked, onDisk] of await findRespelled(folder, await trackedPaths(folder, hashBytes)))
    await rename(join(folder, onDisk), join(folder, tracked));
}
