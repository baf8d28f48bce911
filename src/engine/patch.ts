// A run's changes as a unified diff, for a front end that has no diff editor.
import { findRepository } from "../host/git/repository.ts";
import type { Diff } from "./api.ts";

export interface Patch {
  files: { path: string; from?: string; added: number; removed: number; binary: boolean }[];
  text: string;
}

/** Within the 32,767 characters of a command line on Windows, at the 260 of a path there. */
const FILES_A_CALL = 50;

/** Reads `--numstat -z --patch`: a record for each file, an empty one, then the patch. */
function parse(output: string): Patch {
  const end = output.indexOf("\0\0");
  const records = output.slice(0, end + 1).matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/gy);
  const files = [...records].map(([, added, removed, from, path = ""]) => ({
    path,
    from,
    added: Number(added) || 0,
    removed: Number(removed) || 0,
    binary: added === "-",
  }));
  return { files, text: end < 0 ? "" : output.slice(end + 2) };
}

export async function patchOf(folder: string, env: NodeJS.ProcessEnv, diff: Diff): Promise<Patch> {
  const { git } = await findRepository(folder, env);
  const nothing = await git.emptyTree();
  // Each file has versions of its own, since other tasks may have landed between a phase's commits.
  const ranges = new Map<string, Diff["files"]>();
  for (const file of diff.files) {
    const range = `${file.before?.commit ?? nothing} ${file.after?.commit ?? nothing}`;
    ranges
      .set(range, ranges.get(range) ?? [])
      .get(range)
      ?.push(file);
  }
  const parts: Patch[] = [];
  for (const [range, files] of ranges) {
    for (let at = 0; at < files.length; at += FILES_A_CALL) {
      const paths = files
        .slice(at, at + FILES_A_CALL)
        .flatMap((file) => [file.path, file.before?.path ?? file.path]);
      const { bytes } = await git.call([
        ...["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "-z", "--numstat", "--patch"],
        ...[...range.split(" "), "--", ...new Set(paths)],
      ]);
      parts.push(parse(bytes.toString()));
    }
  }
  return {
    files: parts.flatMap((part) => part.files).sort((one, other) => (one.path < other.path ? -1 : 1)),
    // Stable, and by the first line alone: a file that changed its type is removed before it is added.
    text: parts
      .flatMap((part) => part.text.split(/(?<=\n)(?=diff --git )/))
      .map((text) => ({ text, header: text.slice(0, text.indexOf("\n")) }))
      .sort((one, other) => Number(one.header > other.header) - Number(one.header < other.header))
      .map(({ text }) => text)
      .join(""),
  };
}
