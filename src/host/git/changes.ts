import type { FileChange } from "../../core/changes.ts";
import type { Git } from "./git.ts";

const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** What changed between two commits. `wantsText` picks the files whose two sides are read whole. */
export async function readChanges(
  git: Git,
  from: string,
  to: string,
  wantsText: (path: string) => boolean,
): Promise<FileChange[]> {
  const args = [
    "diff-tree",
    "-r",
    "-M",
    "-z",
    "--raw",
    "-p",
    "-U0",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=none",
    from,
    to,
  ];
  const output = (await git.call(args)).bytes.toString();
  const patchAt = output.indexOf("\0\0");
  const fields = output.slice(0, Math.max(patchAt, 0)).split("\0");
  // Every line of content has a prefix, so only a header can start like this.
  const patches = `\n${output.slice(patchAt + 2)}`.split("\ndiff --git ").slice(1);
  const changes: FileChange[] = [];
  const wanted: { change: FileChange; side: "before" | "after"; blob: string }[] = [];

  for (let at = 0, patch = 0; fields[at]; ) {
    const [, mode, oldBlob = "", newBlob = "", code = ""] = (fields[at++] as string).split(" ");
    const renamedFrom = code.startsWith("R") ? fields[at++] : undefined;
    // A change of type, such as from a file to a link, prints as a deletion and then an addition.
    const own = patches.slice(patch, patch + (code === "T" ? 2 : 1));
    patch += own.length;
    const lines = own.flatMap((text) =>
      text.includes("\n@@ ") ? text.slice(text.indexOf("\n@@ ")).split("\n") : [],
    );
    const marked = (mark: string): string[] =>
      lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(1));
    const change: FileChange = {
      path: fields[at++] as string,
      status: STATUSES[code.charAt(0)] ?? "modified",
      from: renamedFrom,
      gitlink: mode === "160000",
      binary: lines.length === 0 && own.some((text) => text.includes("\nBinary files ")),
      added: marked("+"),
      removed: marked("-"),
    };
    changes.push(change);
    if (change.gitlink || change.binary || !(wantsText(change.path) || wantsText(renamedFrom ?? change.path)))
      continue;
    if (change.status === "added") change.after = change.added.map((line) => `${line}\n`).join("");
    else wanted.push({ change, side: "before", blob: oldBlob });
    if (change.status === "modified" || change.status === "renamed")
      wanted.push({ change, side: "after", blob: newBlob });
  }
  const texts = await git.readObjects(wanted.map(({ blob }) => blob));
  for (const [index, { change, side }] of wanted.entries()) change[side] = texts[index]?.toString();
  return changes;
}
