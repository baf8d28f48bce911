// Ticks finished tasks in the file that an imported plan came from, so that its own tool still reads it right.
import { readFile } from "node:fs/promises";
import { sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Task } from "../core/plan.ts";
import { itemsToMark } from "../core/source-items.ts";
import type { State } from "../core/state.ts";
import type { Repository } from "../host/git/repository.ts";
import { editTree } from "../host/git/trees.ts";
import { pathWithin } from "../host/paths.ts";

/** It brings the plan readers along, which a plan of Stepwell's own can do without. */
const loadMarker = (): Promise<typeof import("../formats/write-back.ts")> =>
  import("../formats/write-back.ts");

async function marked(
  state: State,
  file: string,
  bytes: Buffer,
  tasks: Task[],
  done: boolean,
): Promise<Buffer | undefined> {
  const { markDone } = await loadMarker();
  const before = bytes.toString();
  const after = markDone(state.imported?.format ?? "", file, before, itemsToMark(state, tasks), {
    tag: state.settings.tag,
    done,
  });
  // Text that does not survive decoding would come back changed in more than its marks.
  return after === before || !Buffer.from(before).equals(bytes) ? undefined : Buffer.from(after);
}

/** `from` gives the files' text, where the tree's own copy is not to be used. */
export async function withMarks(
  { git }: Repository,
  state: State,
  tree: string,
  tasks: Task[],
  done = true,
  from = tree,
): Promise<string> {
  const files = state.imported?.tracked ?? [];
  const edits = new Map<string, Uint8Array>();
  for (const [index, bytes] of (await git.readObjects(files.map((file) => `${from}:${file}`))).entries()) {
    const edited =
      bytes &&
      ((await marked(state, files[index] as string, bytes, tasks, done)) ??
        (from === tree ? undefined : bytes));
    if (edited) edits.set(files[index] as string, edited);
  }
  return edits.size > 0 ? editTree(git, tree, edits) : tree;
}

/** At delivery, since no commit can carry these. */
export async function markUntracked(state: State): Promise<void> {
  const accepted = [...state.units.values()]
    .filter((unit) => unit.need === "accepted")
    .flatMap((unit) => unit.tasks);
  const undone = [...state.units.values()]
    .filter((unit) => unit.skipped?.kind === "undone")
    .flatMap((unit) => unit.tasks);
  for (const file of state.imported?.untracked ?? []) {
    // First, since a save between reading the file and writing it would be lost.
    await loadMarker();
    const bytes = await readFile(file).catch(() => undefined);
    const reopened = bytes && (await marked(state, file, bytes, undone, false));
    const edited = (bytes && (await marked(state, file, reopened ?? bytes, accepted, true))) ?? reopened;
    if (edited) await writeFileAtomic(file, edited);
  }
}

export function pathInRepository({ root }: Repository, file: string): string | undefined {
  return pathWithin(root, file)?.replaceAll(sep, "/");
}
