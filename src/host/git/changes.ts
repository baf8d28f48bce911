import { CHANGE_LIMITS, type FileChange } from "../../core/changes.ts";
import { type Git, GitError } from "./git.ts";
import { type Entry, lineCount, readWhole } from "./whole-files.ts";

const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };
const LISTING = ["diff-tree", "-r", "-M", "-z", "--raw", "--ignore-submodules=none"];
const PATCH = ["-p", "-U0", "--no-ext-diff", "--no-textconv"];

/** What changed between two commits. `wantsText` picks the files whose two sides are read whole. */
export async function readChanges(
  git: Git,
  from: string,
  to: string,
  wantsText: (path: string) => boolean,
): Promise<FileChange[]> {
  const isWanted = (change: FileChange): boolean =>
    wantsText(change.path) || wantsText(change.from ?? change.path);
  const output = await patchWithinLimits(git, from, to);
  if (output === undefined) {
    const entries = entriesOf(await git.fields([...LISTING, from, to]));
    await readWhole(git, entries, isWanted);
    return entries.map(({ change }) => change);
  }
  const patchAt = output.indexOf("\0\0");
  const entries = entriesOf(output.slice(0, Math.max(patchAt, 0)).split("\0"));
  takeLines(entries, output.slice(patchAt + 2));
  await Promise.all([
    readWhole(
      git,
      entries.filter(({ change }) => change.binary),
      isWanted,
    ),
    readTexts(
      git,
      entries.filter(({ change }) => !change.gitlink && !change.binary && isWanted(change)),
    ),
  ]);
  return entries.map(({ change }) => change);
}

async function patchWithinLimits(git: Git, from: string, to: string): Promise<string | undefined> {
  try {
    const { bytes } = await git.call([...LISTING, ...PATCH, from, to]);
    return bytes.length <= CHANGE_LIMITS.bytes && lineCount(bytes) <= CHANGE_LIMITS.lines
      ? bytes.toString()
      : undefined;
  } catch (error) {
    // If it failed for another reason than its size, the listing alone will too.
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

function entriesOf(fields: string[]): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; fields[at]; ) {
    const [, mode, before = "", after = "", code = ""] = (fields[at++] as string).split(" ");
    const from = code.startsWith("R") ? fields[at++] : undefined;
    const change: FileChange = {
      path: fields[at++] as string,
      status: STATUSES[code.charAt(0)] ?? "modified",
      from,
      gitlink: mode === "160000",
      binary: false,
      added: [],
      removed: [],
    };
    entries.push({ change, before, after, retyped: code === "T" });
  }
  return entries;
}

function takeLines(entries: Entry[], patch: string): void {
  // Every line of content has a prefix, so only a header can start like this.
  const patches = `\n${patch}`.split("\ndiff --git ").slice(1);
  let at = 0;
  for (const { change, retyped } of entries) {
    // A change of type, such as from a file to a link, prints as a deletion and then an addition.
    const own = patches.slice(at, at + (retyped ? 2 : 1));
    at += own.length;
    const lines = own.flatMap((text) =>
      text.includes("\n@@ ") ? text.slice(text.indexOf("\n@@ ")).split("\n") : [],
    );
    const marked = (mark: string): string[] =>
      lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
    change.binary = own.some((text) => !text.includes("\n@@ ") && text.includes("\nBinary files "));
    change.added = marked("+");
    change.removed = marked("-");
  }
}

async function readTexts(git: Git, entries: Entry[]): Promise<void> {
  const wanted: { change: FileChange; side: "before" | "after"; blob: string }[] = [];
  for (const { change, before, after } of entries) {
    if (change.status === "added") change.after = change.added.map((line) => `${line}\n`).join("");
    else wanted.push({ change, side: "before", blob: before });
    if (change.status === "modified" || change.status === "renamed")
      wanted.push({ change, side: "after", blob: after });
  }
  const texts = await git.readObjects(wanted.map(({ blob }) => blob));
  for (const [index, { change, side }] of wanted.entries()) change[side] = texts[index]?.toString();
}
