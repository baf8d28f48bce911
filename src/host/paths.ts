import { isAbsolute, relative, sep } from "node:path";

/** The way from `folder` down to `path`, which is empty for the folder itself. Undefined if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return isAbsolute(way) || way.split(sep)[0] === ".." ? undefined : way;
}

/** By their text alone, for paths that the system reported. */
export function isWithin(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder + sep);
}
