// Finding a checkout's submodules. One that has none pays no process for the question.
import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Git } from "../git/git.ts";

/** Mode 160000, as every version of the index stores it. A chance match costs only a look. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);

/** Before version 4, entries are padded so that each mode starts four bytes after a multiple of eight. */
function mayHoldGitlink(index: Buffer): boolean {
  for (let at = index.indexOf(GITLINK_MODE); at >= 0; at = index.indexOf(GITLINK_MODE, at + 1))
    if (at % 8 === 4 || index.readUInt32BE(4) >= 4) return true;
  return false;
}

/** Each submodule's commit in the index, by its path. */
export async function listGitlinks(git: Git): Promise<Map<string, string>> {
  const index = join(gitFolderOf(git.cwd) ?? git.cwd, "index");
  if (!existsSync(index) || !mayHoldGitlink(readFileSync(index))) return new Map();
  const entries = (await git.fields(["ls-files", "-z", "--stage"])).filter((entry) =>
    entry.startsWith("160000"),
  );
  return new Map(
    entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(" ", 2)[1] as string]),
  );
}

/** Each submodule's name, by its path. A name becomes part of a path, so one that could lead elsewhere is left out. */
export async function submoduleNames(git: Git): Promise<Map<string, string>> {
  if (!existsSync(join(git.cwd, ".gitmodules"))) return new Map();
  const entries = await git.fields(
    ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..+\\.path$"],
    {
      allow: [1, 128],
    },
  );
  return new Map(
    entries.flatMap((entry): [string, string][] => {
      const [, name = "", path = ""] = /^submodule\.(.+)\.path\n([\s\S]*)$/.exec(entry) ?? [];
      return name.split(/[\\/]/).some((part) => /^[. ]*$/.test(part)) ? [] : [[path, name]];
    }),
  );
}

/** The git folder of the checkout that has its top here. */
export function gitFolderOf(folder: string): string | undefined {
  const entry = join(folder, ".git");
  if (!existsSync(entry)) return undefined;
  const named = lstatSync(entry).isFile() ? /^gitdir: (.+)/.exec(readFileSync(entry, "utf8"))?.[1] : ".git";
  const found = named && resolve(folder, named);
  return found && existsSync(join(found, "HEAD")) ? found : undefined;
}

/** Git for a real folder below the checkout's top. Undefined for a link, or a path that leads anywhere else. */
export function gitInside(git: Git, path: string): Git | undefined {
  const folder = join(git.cwd, path);
  const real =
    folder.startsWith(git.cwd + sep) &&
    !/(?:^|[\\/])\.git(?:[\\/]|$)/i.test(path) &&
    existsSync(folder) &&
    lstatSync(folder).isDirectory() &&
    realpathSync(folder) === folder;
  return real ? git.at(folder).with([], { GIT_CEILING_DIRECTORIES: dirname(folder) }) : undefined;
}

export async function checkedOutSubmodules(git: Git): Promise<[path: string, git: Git][]> {
  return [...(await listGitlinks(git)).keys()].flatMap((path): [string, Git][] => {
    const inner = gitInside(git, path);
    return inner && gitFolderOf(inner.cwd) ? [[path, inner]] : [];
  });
}
