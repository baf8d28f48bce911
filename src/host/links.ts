// A repository or an agent can leave a symbolic link where Stepwell expects a folder of its own.
import { lstatSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { attempt } from "./attempt.ts";
import { pathWithin } from "./paths.ts";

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
  const way = attempt(() => pathWithin(realpathSync.native(root), realpathSync.native(path)));
  return way !== undefined && !way.split(sep).some((step) => /^\.git$/i.test(step));
}
