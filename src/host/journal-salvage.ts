// What can still be trusted in a damaged journal, and how a mended copy takes its place.
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { syncFolders } from "./journal.ts";
import {
  decode,
  encodeAll,
  HEADER,
  isTorn,
  type JournalRecord,
  RECORD_END,
  RECORD_START,
} from "./journal-record.ts";

export interface Salvage<Event> {
  /** In their order, from the first up to one that is lost. */
  sound: JournalRecord<Event>[];
  /** Intact, but they build on one that is lost. */
  later: JournalRecord<Event>[];
  /** Whether nothing is lost, as when lines were only repeated or swapped. */
  whole: boolean;
}

/** Puts every intact record back at its offset, whatever lies around it. */
export async function salvageJournal<Event>(path: string): Promise<Salvage<Event>> {
  const text = await readFile(path, "utf8");
  const found = new Map<number, { record: JournalRecord<Event>; bytes: number }>();
  let last = "";
  // A quote inside a JSON string is escaped, so no text in an event looks like a record's start.
  for (const piece of text.split(RECORD_START).slice(1)) {
    const end = RECORD_END.exec(piece);
    const length = end ? end.index + end[0].length : 0;
    const line = RECORD_START + piece.slice(0, length);
    const placed = decode<Event>(line);
    if (placed) found.set(placed.offset, { record: placed, bytes: Buffer.byteLength(line) + 1 });
    last = placed ? piece.slice(length + 1) : RECORD_START + piece;
  }
  const sound: JournalRecord<Event>[] = [];
  let offset = HEADER.length;
  for (let next = found.get(offset); next; next = found.get(offset)) {
    found.delete(offset);
    sound.push(next.record);
    offset += next.bytes;
  }
  const later = [...found].sort(([one], [other]) => one - other).map(([, { record }]) => record);
  // What follows the last intact record may have been one more.
  return { sound, later, whole: later.length === 0 && isTorn(last.trimStart(), offset) };
}

/** For the holder of the run's lease. Returns where the original now is, byte for byte. */
export async function replaceJournal(path: string, records: JournalRecord<unknown>[]): Promise<string> {
  let number = 1;
  while (existsSync(`${path}.damaged-${number}`)) number++;
  const original = `${path}.damaged-${number}`;
  await writeFile(original, await readFile(path), { flag: "wx", flush: true });
  await writeFile(`${path}.mended`, encodeAll(records), { flush: true });
  await rename(`${path}.mended`, path);
  await syncFolders(dirname(path), dirname(path));
  return original;
}
