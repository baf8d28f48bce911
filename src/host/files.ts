// Small files on paths where a trip through the thread pool would cost more than the calls.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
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
export function writeAnew(path: string, content: string | Uint8Array): void {
  rmSync(path, { force: true, recursive: true });
  writeFileSync(path, content);
}

/** Removes first, so that a link left in a file's place is never written through. */
export function copyFile(from: string, to: string): void {
  rmSync(to, { force: true, recursive: true });
  if (!existsSync(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
}
