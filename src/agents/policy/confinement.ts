import fs from "node:fs";
import path from "node:path";
import { attempt } from "../../host/attempt.ts";
import { pathWithin } from "../../host/paths.ts";

const MOST_LINKS = 40;

/**
 * Where a path leads once every symlink is followed, whether or not the file exists yet. It goes
 * step by step, as the system does: `link/..` is not the folder that holds `link`.
 */
export function resolveLinks(from: string, target: string, links = 0): string | undefined {
  const { root } = path.parse(target);
  let at = root ? path.resolve(from, root) : from;
  for (const step of target.slice(root.length).split(path.sep === "/" ? "/" : /[\\/]/)) {
    at = path.join(at, step);
    try {
      at = fs.realpathSync.native(at);
    } catch {
      // Writing through a link to a missing file creates that file.
      const link = attempt(() => fs.readlinkSync(at));
      if (link === undefined) continue;
      const next = links < MOST_LINKS ? resolveLinks(path.dirname(at), link, links + 1) : undefined;
      if (next === undefined) return undefined;
      at = next;
    }
  }
  return at;
}

/** The path within the slot (whose own links must be resolved), or undefined if it lies outside. */
export function withinSlot(slot: string, resolved: string | undefined): string | undefined {
  return resolved === undefined ? undefined : pathWithin(slot, resolved);
}

/** In the slot and not in a `.git`, whose hooks and config would run as Stepwell's own git calls. */
export function isWorkFile(slot: string, resolved: string | undefined): boolean {
  const steps = withinSlot(slot, resolved)?.split(path.sep);
  return steps !== undefined && !steps.some((step) => /^\.git[. ]*$/i.test(step));
}
