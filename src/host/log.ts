import {
  appendFileSync,
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  statSync,
  truncateSync,
} from "node:fs";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { hasCode } from "./error-code.ts";
import { Budget } from "./log-budget.ts";
import type { Redact } from "./secrets.ts";
import { StreamRedactor } from "./stream-redactor.ts";

export interface Log {
  write(text: string): void;
  /** The end of what was written through this log, redacted. */
  tail(): string;
  close(): Promise<void>;
}

export const MOST_LOG_BYTES = 8 * 1024 * 1024;
/** What stays of each end of a log that has outgrown its limit. */
const KEPT_BYTES = 2 * 1024 * 1024;
const TAIL_CHARS = 64 * 1024;
const CUT = "\n[… the middle of this log was cut …]\n";

const budget = new Budget(/\.log(?:\.gz)?$/);
const inUse = new Set<string>();

/** Writes are synchronous: they only reach the page cache, and a queue would grow with a noisy program. */
export function openLog(path: string, redact: Redact): Log {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "a+", 0o600);
  const redactor = new StreamRedactor(redact);
  let size = fstatSync(file).size;
  let recent = "";
  let closed = false;
  inUse.add(path);

  function append(text: string): void {
    if (text === "") return;
    recent += text;
    if (recent.length > 2 * TAIL_CHARS) recent = recent.slice(-TAIL_CHARS);
    try {
      appendFileSync(file, text);
      size += Buffer.byteLength(text);
      if (size > MOST_LOG_BYTES) size = cutMiddle(path, file);
    } catch {
      // This runs in stream handlers, where a full disk would crash the process. The journal reports it.
    }
  }

  return {
    write(text) {
      if (!closed) append(redactor.push(text));
    },
    tail: () => (recent + redactor.held()).slice(-TAIL_CHARS),
    async close() {
      if (closed) return;
      closed = true;
      append(redactor.end());
      closeSync(file);
      await budget.spend(dirname(path), size, (each) => inUse.has(each));
      inUse.delete(path);
    },
  };
}

/** Cuts on disk as the log grows, so that its latest output can be followed and survives a crash. */
function cutMiddle(path: string, file: number): number {
  const end = Buffer.alloc(KEPT_BYTES);
  readSync(file, end, 0, KEPT_BYTES, fstatSync(file).size - KEPT_BYTES);
  // By path: Windows cannot truncate through a handle that appends.
  truncateSync(path, KEPT_BYTES);
  appendFileSync(file, Buffer.concat([Buffer.from(CUT), end]));
  return fstatSync(file).size;
}

/** A log's text, compressed or not. Empty if there is no such log. */
export async function readLog(path: string, lastBytes?: number): Promise<string> {
  if (lastBytes !== undefined) {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) return (await readLog(path)).slice(-lastBytes);
    return text(createReadStream(path, { start: Math.max(0, size - lastBytes) }));
  }
  // The plain file first: compressing removes it only once the other is in place.
  const plain = (await readIfPresent(path))?.toString() ?? "";
  const packed = await readIfPresent(`${path}.gz`);
  const earlier = packed ? (await promisify(gunzip)(packed)).toString() : "";
  // Both exist if the log was reopened after compression, or if compressing has yet to remove the original.
  return earlier.endsWith(plain) ? earlier : earlier + plain;
}

/** Replaces a closed log with `path.gz`. Does nothing if it is already compressed or absent. */
export async function compressLog(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const whole = await readLog(path);
  await writeFile(`${path}.gz.tmp`, await promisify(gzip)(whole), { mode: 0o600, flush: true });
  await rename(`${path}.gz.tmp`, `${path}.gz`);
  await rm(path, { force: true, maxRetries: 3 });
}

async function readIfPresent(path: string): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}
