// The files that started tasks have declared. A path is looked up, so only globs are compared one by one.
import { declaredOverlap, isGlob, normalise } from "./inspection/paths.ts";

/** Why a task cannot start: something overlaps its `own` file, or another's folder or glob covers one of its files. */
export interface Hold {
  kind: "own" | "folder" | "glob";
  file: string;
}

export class Claims {
  private readonly declared = new Map<string, number>();
  private readonly globs = new Map<string, number>();
  private readonly paths = new Map<string, number>();
  /** Each claimed path, and every folder above it. */
  private readonly reached = new Map<string, number>();

  change(files: string[], amount: 1 | -1): void {
    const tally = (counts: Map<string, number>, key: string): void => {
      const count = (counts.get(key) ?? 0) + amount;
      if (count === 0) counts.delete(key);
      else counts.set(key, count);
    };
    for (const file of files) {
      const path = normalise(file);
      tally(this.declared, file);
      if (isGlob(path)) tally(this.globs, file);
      else {
        tally(this.paths, path);
        for (const each of pathsDownTo(path)) tally(this.reached, each);
      }
    }
  }

  holdOn(file: string): Hold | undefined {
    const path = normalise(file);
    const overlaps = (claimed: string): boolean => declaredOverlap(file, claimed);
    if (isGlob(path)) return [...this.declared.keys()].some(overlaps) ? { kind: "own", file } : undefined;
    if (this.reached.has(path)) return { kind: "own", file };
    const folder = pathsDownTo(path).find((each) => this.paths.has(each));
    if (folder !== undefined) return { kind: "folder", file: folder };
    const glob = [...this.globs.keys()].find(overlaps);
    return glob === undefined ? undefined : { kind: "glob", file: glob };
  }

  stands({ kind, file }: Hold): boolean {
    if (kind === "own") return this.holdOn(file) !== undefined;
    return (kind === "folder" ? this.paths : this.globs).has(file);
  }
}

/** "a/b" gives "", "a" and "a/b". */
function pathsDownTo(path: string): string[] {
  const segments = path.split("/");
  return ["", ...segments.map((_, depth) => segments.slice(0, depth + 1).join("/"))];
}
