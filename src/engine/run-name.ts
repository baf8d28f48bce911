// A run's id, which also names its folder and its branch.
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { explainWrite } from "../host/disk.ts";
import type { Repository } from "../host/git/repository.ts";
import { listRunFolders, RunFolder } from "../host/run-folder.ts";
import { noteOrigin } from "./relocate.ts";

const LONGEST_ID = 40;

/** Letters and digits of any script, which are safe in a ref and in a path. */
export function slugOf(title: string): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const slug = [...words.join("-")].slice(0, LONGEST_ID).join("").replace(/-$/, "");
  // Windows keeps these names for devices.
  return /^(?:|con|prn|aux|nul|com\d|lpt\d)$/.test(slug) ? ["run", slug].filter(Boolean).join("-") : slug;
}

/** For the holder of the lease on creating runs. */
export async function claimFolder(
  repository: Repository,
  title: string,
  refs: Map<string, string>,
): Promise<RunFolder> {
  // The clock may have been set back since the last run.
  const rank = Math.max(Date.now(), (listRunFolders(repository)[0]?.rank ?? 0) + 1);
  for (let number = 1; ; number++) {
    const folder = new RunFolder(repository, number === 1 ? slugOf(title) : `${slugOf(title)}-${number}`);
    const branch = `refs/heads/stepwell/${folder.run}`;
    if ([...refs.keys()].some((ref) => ref === branch || ref.startsWith(`${branch}/`))) continue;
    if (existsSync(folder.journal) || existsSync(folder.logs)) continue;
    // With its folder gone, that ref may be all that holds an earlier run's work.
    if (refs.has(`${folder.refs}/tip`) && !existsSync(folder.path)) continue;
    try {
      // Whatever is there was left by a creation that was cut short.
      await rm(folder.path, { recursive: true, force: true });
      await mkdir(folder.path, { recursive: true });
      await writeFile(folder.created, String(rank));
      noteOrigin(folder);
      return folder;
    } catch (error) {
      throw explainWrite(error, repository.store);
    }
  }
}
