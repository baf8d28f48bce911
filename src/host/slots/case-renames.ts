// Where names ignore case, as on macOS and Windows, `git add` does not see that readme.md is now README.md.
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "../git/git.ts";

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const FLAG_BYTES = 2;

/** A slot's index is always of version 2. Reading it here spares every task on those systems a process. */
function pathsIn(index: Buffer, hashBytes: number): string[] {
  let at = HEADER_BYTES;
  return Array.from({ length: index.readUInt32BE(8) }, () => {
    const start = at + STAT_BYTES + hashBytes + FLAG_BYTES;
    const end = index.indexOf(0, start);
    // An entry is padded to a multiple of eight bytes, with at least one zero.
    at += (end - at + 8) & ~7;
    return index.toString("utf8", start, end);
  });
}

/** Takes such files out of the index, so that they are added under their new names. */
export async function dropOldSpellings(git: Git, hashBytes: number): Promise<void> {
  const paths = pathsIn(await readFile(join(git.cwd, ".git", "index")), hashBytes);
  const folders = new Map<string, Promise<{ exact: Set<string>; folded: Set<string> }>>();
  const list = async (folder: string): Promise<{ exact: Set<string>; folded: Set<string> }> => {
    const names = (await readdir(join(git.cwd, folder)).catch(() => [])).map((name) => name.normalize());
    return { exact: new Set(names), folded: new Set(names.map((name) => name.toLowerCase())) };
  };
  const respelled: string[] = [];
  for (const path of paths) {
    let folder = "";
    for (const part of path.split("/")) {
      const listing = folders.get(folder) ?? list(folder);
      folders.set(folder, listing);
      const { exact, folded } = await listing;
      const name = part.normalize();
      if (!exact.has(name)) {
        if (folded.has(name.toLowerCase())) respelled.push(path);
        break;
      }
      folder += `${part}/`;
    }
  }
  if (respelled.length > 0)
    await git.call(["update-index", "--force-remove", "-z", "--stdin"], {
      input: `${respelled.join("\0")}\0`,
    });
}
