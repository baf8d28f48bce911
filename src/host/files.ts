// Work on files where a trip through the thread pool would cost more than the calls.
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt } from "./attempt.ts";

export function isFile(path: string): boolean {
  return !!statSync(path, { throwIfNoEntry: false })?.isFile();
}

/** Undefined if the file is gone, or was cut short by a kill. */
export function readJson<Value>(path: string): Value | undefined {
  return attempt(() => JSON.parse(readFileSync(path, "utf8")));
}

/** Readers see the old value or the new one. Only for a file with one writer, and that a power cut may lose. */
export function replaceJson(path: string, value: unknown): void {
  const draft = `${path}.new`;
  writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
  renameSync(draft, path);
}

/** Writing over a file would follow a link left in its place, and makes ext4 flush it to the disk. */
export function writeAnew(path: string, text: string): void {
  rmSync(path, { force: true, recursive: true });
  writeFileSync(path, text);
}

/** Removes first, so that a link left in a file's place is never written through. */
export function copyFile(from: string, to: string): void {
  rmSync(to, { force: true, recursive: true });
  if (!existsSync(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
}

/** For whole checkouts. It takes half the time of `fs.promises.rm`, and still lets other work in between folders. */
export async function removeTree(folder: string, levels = 3): Promise<void> {
  const isFolder = levels > 0 && lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  for (const entry of isFolder ? readdirSync(folder, { withFileTypes: true }) : [])
    if (entry.isDirectory()) await removeTree(join(folder, entry.name), levels - 1);
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  await nextTurn();
}
