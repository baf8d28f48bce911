import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { isManifest } from "./detect/paths.ts";

export const CONFIG_PATH = ".stepwell/config.json";

/**
 * The project that `folder` is in, from the top of its repository, or undefined if that is the whole of it:
 * the nearest folder with a config file, else the nearest with a manifest. An empty folder is a new project.
 */
export function findSubfolder(root: string, folder: string): string | undefined {
  const parts = relative(root, realpathSync.native(folder)).split(sep);
  if (parts[0] === "" || parts[0] === "..") return undefined;
  const upwards = [...parts.map((_, up) => parts.slice(0, parts.length - up).join("/")), ""];
  const isProject = (each: string, up: number): boolean => {
    const names = readdirSync(join(root, each));
    return names.some(isManifest) || (up === 0 && names.length === 0);
  };
  return (
    (upwards.find((each) => existsSync(join(root, each, CONFIG_PATH))) ?? upwards.find(isProject)) ||
    undefined
  );
}
