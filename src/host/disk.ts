// A full or read-only disk is the machine's fault. It stops the run where it is, and is held against no task.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../core/errors.ts";
import { hasCode } from "./error-code.ts";

/** More than a full disk still has in its partly used blocks. */
const PROBE_BYTES = 64 * 1024;
let probe: Buffer | undefined;

class DiskFault extends UserError {}

function describe(error: unknown, path: string): string | undefined {
  if (hasCode(error, "ENOSPC", "EDQUOT")) return `The disk that holds ${path} is full. Free some space`;
  if (hasCode(error, "EROFS")) return `${path} is on a read-only disk. Make it writable`;
  if (hasCode(error, "EACCES")) return `You may not write to ${path}. Mend its permissions`;
  if (hasCode(error, "EFBIG")) return `${path} has reached the limit on a file's size. Raise the limit`;
  return undefined;
}

/** Node's recursive `mkdir` reports a full or read-only disk as ENOENT. A plain one tells the truth. */
function trueCause(error: unknown): unknown {
  const { syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (!hasCode(error, "ENOENT") || syscall !== "mkdir" || !path) return error;
  let first = path;
  while (!existsSync(dirname(first)) && dirname(first) !== first) first = dirname(first);
  try {
    mkdirSync(first);
    return error;
  } catch (cause) {
    return cause;
  }
}

/** The error of a write to `path`, in words that name the next step if the disk is the cause. */
export function explainWrite(error: unknown, path: string): unknown {
  const text = describe(trueCause(error), path);
  return text
    ? new DiskFault(`${text}, then try again or resume. No work was lost.`, { cause: error })
    : error;
}

/** A real write, since quotas and permissions show in no count of free blocks. */
export async function requireWritable(...folders: string[]): Promise<void> {
  // Random, or a disk that compresses would store nothing.
  probe ??= randomBytes(PROBE_BYTES);
  for (const folder of folders) {
    const path = join(folder, ".probe");
    const failure = await writeFile(path, probe).catch((error) => explainWrite(error, folder));
    await rm(path, { force: true }).catch(() => {});
    if (failure instanceof DiskFault) throw failure;
  }
}
