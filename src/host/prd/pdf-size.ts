// PDF.js unpacks streams of any size, and walks every page, before anything can be counted.
import { promisify } from "node:util";
import { inflate } from "node:zlib";
import { hasCode } from "../error-code.ts";
import { PRD_LIMITS, tooLarge } from "./limits.ts";

/** Each saved edit repeats the pages that it changed, so only a count far past the limit is certain. */
const MOST_PAGE_OBJECTS = 20 * PRD_LIMITS.pages;
const LONGEST_DICTIONARY = 1024;

export async function refuseHugePdf(path: string, bytes: Buffer): Promise<void> {
  let pages = 0;
  const countPages = (part: Buffer): void => {
    for (const _ of part.toString("latin1").matchAll(/\/Type\s{0,8}\/Page\b/g))
      if (++pages > MOST_PAGE_OBJECTS) throw tooLarge(path, `has more than ${PRD_LIMITS.pages} pages`);
  };
  const tooMuch = (): Error =>
    tooLarge(
      path,
      `unpacks to more than ${PRD_LIMITS.stream / 2 ** 20} MiB in one part or ${PRD_LIMITS.streams / 2 ** 20} MiB in all`,
    );
  countPages(bytes);
  let unpacked = 0;
  for (const { dictionary, content } of streamsOf(bytes)) {
    // Pictures are not unpacked for their text.
    if (!dictionary.includes("/FlateDecode") || /\/Subtype\s*\/Image/.test(dictionary)) continue;
    const part = await promisify(inflate)(content, { maxOutputLength: PRD_LIMITS.stream }).catch((error) => {
      if (hasCode(error, "ERR_BUFFER_TOO_LARGE")) throw tooMuch();
      // What is damaged or encrypted is for PDF.js to judge.
      return Buffer.alloc(0);
    });
    unpacked += part.length;
    if (unpacked > PRD_LIMITS.streams) throw tooMuch();
    countPages(part);
  }
}

function* streamsOf(bytes: Buffer): Generator<{ dictionary: string; content: Buffer }> {
  const text = bytes.toString("latin1");
  const opening = />>\s{0,16}stream\r?\n/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = text.indexOf("endstream", opening.lastIndex);
    if (end < 0) return;
    const before = text.slice(Math.max(0, found.index - LONGEST_DICTIONARY), found.index);
    yield {
      dictionary: before.slice(before.lastIndexOf("endobj") + 1),
      content: bytes.subarray(opening.lastIndex, end),
    };
    opening.lastIndex = end;
  }
}
