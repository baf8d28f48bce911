import { hash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { type FileHandle, link, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { UserError } from "../core/errors.ts";
import { hasCode } from "./error-code.ts";

export interface JournalRecord<Event> {
  at: number;
  events: Event[];
}

export interface Journal<Event> {
  /** Resolves with the journal's new end once the record is on disk. */
  append(at: number, events: Event[]): Promise<number>;
  close(): Promise<void>;
}

const VERSION = 1;
const FORMAT = "stepwell-journal";
const NEWLINE = 0x0a;
const SUM_LENGTH = 16;
const SUM_START = '{"sum":"'.length;
/** The checksum covers a line's text from here on, so verifying needs no second serialisation. */
const BODY_START = SUM_START + SUM_LENGTH + '",'.length;
const RECORDS_PER_TURN = 5000;

/** Creates a journal with its first record, whole or not at all. Fails with EEXIST if there is one. */
export async function createJournal<Event>(path: string, at: number, events: Event[]): Promise<void> {
  const folder = resolve(dirname(path));
  const firstMade = await mkdir(folder, { recursive: true });
  const draft = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    const header = JSON.stringify({ format: FORMAT, version: VERSION });
    await writeFile(draft, `${header}\n${encode(at, events)}`, { flush: true });
    await link(draft, path).catch((error) => {
      // Some file systems have no hard links. There the caller's lease keeps a second creator out.
      if (hasCode(error, "EEXIST")) throw error;
      if (existsSync(path)) throw Object.assign(new Error(`${path} already exists`), { code: "EEXIST" });
      return rename(draft, path);
    });
  } finally {
    await rm(draft, { force: true });
  }
  await syncFolders(folder, dirname(firstMade ?? folder));
}

/** Reads from the byte offset `from`, which is 0 or an `end` returned earlier. */
export async function readJournal<Event>(
  path: string,
  from = 0,
): Promise<{ records: JournalRecord<Event>[]; end: number }> {
  const bytes = await readFrom(path, from);
  const records: JournalRecord<Event>[] = [];
  let start = from === 0 ? readHeader(path, bytes) : 0;
  for (let stop = bytes.indexOf(NEWLINE, start); stop >= 0; stop = bytes.indexOf(NEWLINE, start)) {
    const line = bytes.toString("utf8", start, stop);
    if (!isIntact(line)) {
      // A power cut can keep the end of the last write and lose its middle. That never leaves valid JSON.
      if (stop + 1 === bytes.length && parse(line) === undefined) break;
      throw await damaged(path, from + start);
    }
    const { at, events }: JournalRecord<Event> = JSON.parse(line);
    records.push({ at, events });
    start = stop + 1;
    // The editor's other extensions share this thread.
    if (records.length % RECORDS_PER_TURN === 0) await nextTurn();
  }
  return { records, end: from + start };
}

/** For the holder of the run's lease. `end` is from `readJournal`; a torn record after it is cut off. */
export async function openJournal<Event>(path: string, end: number): Promise<Journal<Event>> {
  if ((await readJournal(path, end)).end !== end) {
    throw new Error(`${path} has grown since it was read. It must be read while its lease is held.`);
  }
  const file = await open(path, "r+");
  let size = end;
  let torn = true;
  let queue: Promise<unknown> = Promise.resolve();

  async function cutTornTail(): Promise<void> {
    if ((await file.stat()).size > size) {
      await file.truncate(size);
      await file.datasync();
    }
    torn = false;
  }

  async function write(record: Buffer): Promise<number> {
    if (torn) await cutTornTail();
    try {
      await writeAll(file, record, size);
      await file.datasync();
    } catch (error) {
      torn = true;
      // If this fails too, the next append tries again before it writes.
      await cutTornTail().catch(() => {});
      throw error;
    }
    size += record.length;
    return size;
  }

  await cutTornTail().catch(async (error) => {
    await file.close();
    throw error;
  });
  return {
    async append(at, events) {
      const record = Buffer.from(encode(at, events));
      const written = queue.then(() => write(record));
      queue = written.catch(() => {});
      return written;
    },
    close: () => queue.then(() => file.close()),
  };
}

function encode(at: number, events: unknown[]): string {
  const body = JSON.stringify({ at, events }).slice(1);
  return `{"sum":"${checksum(body)}",${body}\n`;
}

function checksum(body: string): string {
  return hash("sha256", body).slice(0, SUM_LENGTH);
}

function isIntact(line: string): boolean {
  return line.slice(0, BODY_START) === `{"sum":"${checksum(line.slice(BODY_START))}",`;
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Returns the offset of the first record. */
function readHeader(path: string, bytes: Buffer): number {
  const length = bytes.indexOf(NEWLINE) + 1;
  const header = parse(bytes.toString("utf8", 0, length)) as { version?: unknown } | null | undefined;
  const version = header?.version;
  if (typeof version === "number" && version > VERSION) {
    throw new UserError(
      `${path} was written by a newer Stepwell (journal format ${version}; this one reads ${VERSION}). Update Stepwell to use this run.`,
    );
  }
  if (version !== VERSION) throw damagedAt(path, 1);
  return length;
}

async function damaged(path: string, offset: number): Promise<UserError> {
  const before = (await readFrom(path, 0)).toString("latin1", 0, offset);
  return damagedAt(path, before.split("\n").length);
}

function damagedAt(path: string, line: number): UserError {
  return new UserError(
    `${path} is damaged at line ${line}. Restore it from a backup, or start a new run from this run's branch, which still holds the work that landed.`,
  );
}

async function readFrom(path: string, from: number): Promise<Buffer> {
  const file = await open(path, "r");
  try {
    const { size } = await file.stat();
    if (size < from) throw new UserError(`${path} has become shorter since it was read. Open the run again.`);
    const bytes = Buffer.allocUnsafe(size - from);
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, from + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}

/** A short write is not an error in itself; the write after it reports the cause. */
async function writeAll(file: FileHandle, bytes: Buffer, position: number): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    const { bytesWritten } = await file.write(bytes, done, bytes.length - done, position + done);
    if (bytesWritten === 0) throw new Error("The disk accepted only part of a journal record.");
    done += bytesWritten;
  }
}

/** A new name is durable only when the folder that lists it is. Syncs `folder` and its parents up to `last`. */
async function syncFolders(folder: string, last: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder, "r");
  try {
    await handle.sync();
  } catch (error) {
    if (!hasCode(error, "EINVAL", "ENOTSUP")) throw error;
  } finally {
    await handle.close();
  }
  if (folder !== last && folder !== dirname(folder)) await syncFolders(dirname(folder), last);
}
