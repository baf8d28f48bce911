// Changed files for which there is no patch to read: binary ones, and all of a change whose patch is too large.
import { CHANGE_LIMITS, type FileChange } from "../../core/changes.ts";
import type { Git } from "./git.ts";

/** A change, with the objects on its two sides. */
export interface Entry {
  change: FileChange;
  before: string;
  after: string;
  retyped: boolean;
}

const NOTHING = Buffer.alloc(0);
/** Git takes a file for binary if it has a NUL this early. */
const SNIFFED_BYTES = 8000;
const WINDOW = 2 ** 20;
const OVERLAP = 2 ** 14;
/** Text in UTF-8, or else ASCII in UTF-16. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they end a run of text
const TEXT_RUN = /[^\0-\x08\x0e-\x1f\ufffd]{8,}|(?:[ -~]\0){7,4096}[ -~]?/g;

/** Smallest first, so that what is left unread is as few files as can be. */
export async function readWhole(
  git: Git,
  entries: Entry[],
  isWanted: (change: FileChange) => boolean,
): Promise<void> {
  const matters = ({ change, before, after }: Entry): boolean =>
    !change.gitlink &&
    before !== after &&
    (change.status !== "deleted" || (!change.binary && isWanted(change)));
  const fitting = await smallestFirst(git, entries.filter(matters));
  const blobs = await git.readObjects(fitting.flatMap(({ before, after }) => [before, after]));
  let [bytes, lines] = [0, 0];
  for (const [index, { change }] of fitting.entries()) {
    const [before = NOTHING, after = NOTHING] = blobs.slice(2 * index, 2 * index + 2);
    change.binary ||= [before, after].some((blob) => blob.subarray(0, SNIFFED_BYTES).includes(0));
    if (change.binary) {
      change.strings = { added: () => runsOfText(after), removed: () => runsOfText(before) };
      continue;
    }
    const size = {
      bytes: bytes + before.length + after.length,
      lines: lines + lineCount(before) + lineCount(after),
    };
    if (size.bytes > CHANGE_LIMITS.bytes || size.lines > CHANGE_LIMITS.lines) {
      leaveUnread(change);
      continue;
    }
    ({ bytes, lines } = size);
    [change.before, change.after] = [before.toString(), after.toString()];
    [change.removed, change.added] = [linesOf(change.before), linesOf(change.after)];
  }
}

/** Those that fit the limit on binary files, which is the larger one. */
async function smallestFirst(git: Git, entries: Entry[]): Promise<Entry[]> {
  if (entries.length === 0) return [];
  const input = entries.map(({ before, after }) => `${before}\n${after}\n`).join("");
  const listed = await git.text(["cat-file", "--batch-check=%(objectsize)"], { input });
  const sizes = listed.split("\n").map((size) => Number(size) || 0);
  const sized = entries.map((entry, at) => ({ entry, size: Math.max(...sizes.slice(2 * at, 2 * at + 2)) }));
  const fitting: Entry[] = [];
  let total = 0;
  for (const { entry, size } of sized.sort((one, other) => one.size - other.size)) {
    total += size;
    if (total <= CHANGE_LIMITS.binaryBytes) fitting.push(entry);
    else leaveUnread(entry.change);
  }
  return fitting;
}

/** A deletion adds nothing, so it may be of any size. */
function leaveUnread(change: FileChange): void {
  if (change.status === "deleted") change.binary = true;
  else change.unread = true;
}

/** Stops counting just past the limit. */
export function lineCount(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0 && count <= CHANGE_LIMITS.lines; at = bytes.indexOf(10, at + 1))
    count++;
  return count;
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

function* runsOfText(bytes: Buffer): Generator<string> {
  for (let at = 0; at < bytes.length; at += WINDOW)
    for (const [run] of bytes.toString("utf8", at, at + WINDOW + OVERLAP).matchAll(TEXT_RUN))
      yield run.replaceAll("\0", "");
}
