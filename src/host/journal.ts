import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { type FileHandle, link, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { UserError } from "../core/errors.ts";
import { explainWrite } from "./disk.ts";
import { hasCode } from "./error-code.ts";
import {
  decode,
  encode,
  encodeAll,
  HEADER,
  isTorn,
  JOURNAL_VERSION,
  type JournalRecord,
} from "./journal-record.ts";
import { oneAtATime } from "./one-at-a-time.ts";

export interface Journal<Event> {
  /** Resolves with the journal's new end once the record is on disk. */
  append(at: number, events: Event[]): Promise<number>;
  close(): Promise<void>;
}

export class DamagedJournal extends UserError {
  static readonly REMEDY =
    "Run “stepwell doctor --repair”, which mends a copy and keeps the original. No work that landed is lost.";

  constructor(readonly problem: string) {
    super(`${problem} ${DamagedJournal.REMEDY}`);
  }
}

const NEWLINE = 0x0a;
const BYTES_PER_TURN = 256 * 1024;

/** Creates a journal with its first record, whole or not at all. Fails with EEXIST if there is one. */
export async function createJournal<Event>(path: string, at: number, events: Event[]): Promise<void> {
  const folder = resolve(dirname(path));
  const firstMade = await mkdir(folder, { recursive: true });
  const draft = `${path}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await writeFile(draft, encodeAll([{ at, events }]), { flush: true });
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
  const records: JournalRecord<Event>[] = [];
  const end = await followJournal<Event>(path, from, ({ at, events }) => records.push({ at, events }));
  return { records, end };
}

/** The same, keeping no record. `take` may have had some by the time that damage is found. Returns the end. */
export async function followJournal<Event>(
  path: string,
  from: number,
  take: (record: JournalRecord<Event>) => void,
): Promise<number> {
  const bytes = await readFrom(path, from);
  const first = from === 0 ? readHeader(path, bytes) : 0;
  let [start, turnBegan] = [first, first];
  while (start < bytes.length) {
    const stop = bytes.indexOf(NEWLINE, start);
    const offset = from + start;
    const record = stop < 0 ? undefined : decode<Event>(bytes.toString("utf8", start, stop));
    if (!record && isTorn(bytes.toString("latin1", start), offset)) break;
    if (record?.offset !== offset) throw await damaged(path, offset, record?.offset);
    take(record);
    start = stop + 1;
    // The editor's other extensions share this thread.
    if (start - turnBegan < BYTES_PER_TURN) continue;
    turnBegan = start;
    await nextTurn();
  }
  // The first record is written with the header, whole or not at all.
  if (from === 0 && start === first) throw await damaged(path, start);
  return from + start;
}

/** For the holder of the run's lease. `end` is from `readJournal`; a torn record after it is cut off. */
export async function openJournal<Event>(path: string, end: number): Promise<Journal<Event>> {
  if ((await readJournal(path, end)).end !== end) {
    throw new Error(`${path} has grown since it was read. It must be read while its lease is held.`);
  }
  const file = await open(path, "r+").catch((error) => {
    throw explainWrite(error, path);
  });
  let size = end;
  let torn = true;
  const inTurn = oneAtATime();

  async function cutTornTail(): Promise<void> {
    if ((await file.stat()).size > size) {
      await file.truncate(size);
      await file.datasync();
    }
    torn = false;
  }

  async function write(at: number, events: Event[]): Promise<number> {
    const record = Buffer.from(encode({ at, events, offset: size }));
    try {
      if (torn) await cutTornTail();
      await writeAll(file, record, size);
      await file.datasync();
    } catch (error) {
      torn = true;
      // If this fails too, the next append tries again before it writes.
      await cutTornTail().catch(() => {});
      throw explainWrite(error, path);
    }
    size += record.length;
    return size;
  }

  await cutTornTail().catch(async (error) => {
    await file.close();
    throw error;
  });
  return {
    append: (at, events) => inTurn(() => write(at, events)),
    close: () => inTurn(() => file.close()),
  };
}

/** Returns the offset of the first record. */
function readHeader(path: string, bytes: Buffer): number {
  const header = bytes.toString("utf8", 0, bytes.indexOf(NEWLINE) + 1);
  const version = Number(/"version": *(\d+)\s*[,}]/.exec(header)?.[1]);
  if (version > JOURNAL_VERSION) {
    throw new UserError(
      `${path} was written by a newer Stepwell (journal format ${version}; this one reads ${JOURNAL_VERSION}). Update Stepwell to use this run.`,
    );
  }
  if (header !== HEADER)
    throw new DamagedJournal(`${path} is damaged at line 1 (byte 0): that is no journal's header.`);
  return header.length;
}

/** `belongsAt` is the offset of the intact record that was found there, if one was. */
async function damaged(path: string, offset: number, belongsAt?: number): Promise<DamagedJournal> {
  const line = (await readFrom(path, 0)).toString("latin1", 0, offset).split("\n").length;
  const how =
    belongsAt === undefined
      ? "the record does not match its checksum"
      : belongsAt > offset
        ? "a record is missing before it"
        : "it repeats an earlier record";
  return new DamagedJournal(`${path} is damaged at line ${line} (byte ${offset}): ${how}.`);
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
export async function syncFolders(folder: string, last: string): Promise<void> {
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
