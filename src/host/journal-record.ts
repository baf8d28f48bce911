// A journal's lines. A record's checksum shows a changed byte; its offset shows a lost, repeated or moved line.
import { hash } from "node:crypto";

export interface JournalRecord<Event> {
  at: number;
  events: Event[];
}

/** A record, with the byte of the file at which it was written. */
export interface PlacedRecord<Event> extends JournalRecord<Event> {
  offset: number;
}

/** Raise it with any change to these lines or to an event, and keep reading the earlier ones. */
export const JOURNAL_VERSION = 1;
export const HEADER = `${JSON.stringify({ format: "stepwell-journal", version: JOURNAL_VERSION })}\n`;
export const RECORD_START = '{"sum":"';
export const RECORD_END = /\],"offset":(\d+)\}/;

const SUM_LENGTH = 16;
/** The checksum covers a line's text from here on, so verifying needs no second serialisation. */
const BODY_START = RECORD_START.length + SUM_LENGTH + '",'.length;

function sealOf(body: string): string {
  return `${RECORD_START}${hash("sha256", body).slice(0, SUM_LENGTH)}",`;
}

export function encode({ at, events, offset }: PlacedRecord<unknown>): string {
  const body = JSON.stringify({ at, events, offset }).slice(1);
  return `${sealOf(body)}${body}\n`;
}

/** Undefined unless the line, given without its newline, is exactly as it was written. */
export function decode<Event>(line: string): PlacedRecord<Event> | undefined {
  return line.slice(0, BODY_START) === sealOf(line.slice(BODY_START)) ? JSON.parse(line) : undefined;
}

/** A whole journal's text. */
export function encodeAll(records: JournalRecord<unknown>[]): string {
  let offset = HEADER.length;
  const lines = records.map((record) => {
    const line = encode({ ...record, offset });
    offset += Buffer.byteLength(line);
    return line;
  });
  return HEADER + lines.join("");
}

/**
 * Whether the bytes from `offset` to the file's end are what a write that was cut short leaves: the start of
 * one record, or, after a power cut, one record with zeros for the blocks that never reached the disk.
 */
export function isTorn(tail: string, offset: number): boolean {
  const written = tail.replace(/\0+$/, "");
  const end = RECORD_END.exec(written);
  if (!end) return !written.includes("\n") || (written.includes("\0") && /^[^\n]*\n$/.test(written));
  const rest = written.slice(end.index + end[0].length);
  return Number(end[1]) === offset && (rest === "" || (rest === "\n" && written.includes("\0")));
}
