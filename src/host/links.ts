// A repository or an agent can leave a symbolic link where Stepwell expects a folder of its own.
import { lstatSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";

/** The first link on the way from `root`, which is trusted, down to `path` itself. */
export function linkOnTheWay(root: string, path: string): string | undefined {
  let at = root;
  for (const step of relative(root, path).split(sep)) {
    at = join(at, step);
    const stats = lstatSync(at, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return at;
    if (!stats?.isDirectory()) return undefined;
  }
  return undefined;
}

/** Whether `path` exists and, with every link followed, lies in `root` and in no `.git`. */
export function leadsInside(root: string, path: string): boolean {
  try {
    const way = relative(realpathSync.native(root), realpathSync.native(path));
    return !isAbsolute(way) && !way.split(sep).some((step) => step === ".." || /^\.git$/i.test(step));
  } catch {
    return false;
  }
}
