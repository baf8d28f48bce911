import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { createJournal, openJournal, readJournal } from "../../src/host/journal.ts";
import { folderWith } from "../support/folder.ts";
import { hostProgram, startProgram } from "../support/host-programs.ts";

/** A journal with one record for each event, and the end after each. */
async function journalOf(first: string, ...rest: string[]): Promise<{ path: string; ends: number[] }> {
  const path = join(folderWith(), "runs/a/journal.jsonl");
  await createJournal(path, 0, [first]);
  const { end } = await readJournal(path);
  const journal = await openJournal<string>(path, end);
  const ends = await Promise.all(rest.map((event, at) => journal.append(at + 1, [event])));
  await journal.close();
  return { path, ends: [end, ...ends] };
}

async function eventsIn(path: string, from?: number): Promise<string[]> {
  return (await readJournal<string>(path, from)).records.flatMap((record) => record.events);
}

test("what was appended is read back in order, from the start or from any end", async () => {
  const texts = fc.array(fc.string({ unit: "binary" }), { maxLength: 5 });
  const property = fc.asyncProperty(texts, async (events) => {
    const { path, ends } = await journalOf("first\n\ud800", ...events);
    expect(await eventsIn(path)).toEqual(["first\n\ud800", ...events]);
    for (const [at, end] of ends.entries()) expect(await eventsIn(path, end)).toEqual(events.slice(at));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("of two creators one wins, and the other leaves nothing behind", async () => {
  const path = join(folderWith(), "journal.jsonl");
  const outcomes = await Promise.allSettled([createJournal(path, 1, ["a"]), createJournal(path, 2, ["b"])]);
  expect(outcomes.filter((outcome) => outcome.status === "rejected")).toMatchObject([
    { reason: { code: "EEXIST" } },
  ]);
  expect(readdirSync(dirname(path))).toEqual(["journal.jsonl"]);
});

test("a last record torn at any byte is ignored, and cut off before the next append", async () => {
  const { path, ends } = await journalOf("a", "a longer, torn évent");
  const whole = readFileSync(path);
  const holed = Buffer.from(whole).fill(0, whole.length - 20, whole.length - 10);
  const prefixes = Array.from({ length: whole.length - (ends[0] ?? 0) }, (_, cut) =>
    whole.subarray(0, -cut - 1),
  );
  for (const torn of [holed, ...prefixes]) {
    writeFileSync(path, torn);
    const journal = await openJournal<string>(path, (await readJournal(path)).end);
    expect(await journal.append(2, ["b"])).toBe(statSync(path).size);
    await journal.close();
    expect(await eventsIn(path)).toEqual(["a", "b"]);
  }
});

test("a change to any byte of a record in the middle is reported with its line", async () => {
  const { path, ends } = await journalOf("a", "b", "c", "d");
  const whole = readFileSync(path);
  for (let at = ends[0] ?? 0; at < (ends[1] ?? 0); at++) {
    writeFileSync(path, Buffer.from(whole).fill("#", at, at + 1));
    await expect(readJournal(path)).rejects.toThrow(`${path} is damaged at line 3`);
    await expect(readJournal(path, ends[0])).rejects.toThrow("line 3");
  }
});

test("an edited last record is damage, not a torn write", async () => {
  const { path } = await journalOf("a", "failed");
  writeFileSync(path, readFileSync(path, "utf8").replace("failed", "passed"));
  await expect(readJournal(path)).rejects.toBeInstanceOf(UserError);
});

test("a newer format is refused and left as it is", async () => {
  const path = join(folderWith(), "journal.jsonl");
  writeFileSync(path, '{"version":2}\nanything');
  await expect(readJournal(path)).rejects.toThrow("newer Stepwell");
  await expect(openJournal(path, 0)).rejects.toBeInstanceOf(UserError);
  expect(readFileSync(path, "utf8")).toBe('{"version":2}\nanything');
});

test("opening at a stale end cuts no record", async () => {
  const { path, ends } = await journalOf("a", "b");
  appendFileSync(path, '{"sum');
  await expect(openJournal(path, ends[0] ?? 0)).rejects.toThrow("has grown");
  expect(await eventsIn(path)).toEqual(["a", "b"]);
});

test.skipIf(process.platform === "win32")("a short write rejects and leaves no half record", async () => {
  const { path } = await journalOf("a");
  const program = hostProgram(`import { openJournal, readJournal } from "./journal.ts";
    const path = process.argv[2];
    const journal = await openJournal(path, (await readJournal(path)).end);
    console.log(await journal.append(1, ["x".repeat(100000)]).catch((error) => error.cause.code));
    console.log(await journal.append(2, ["b"]));`);
  const writer = startProgram(["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, program, path], "sh");
  expect(await writer.nextLine()).toBe("EFBIG");
  expect(Number(await writer.nextLine())).toBe(statSync(path).size);
  expect(await eventsIn(path)).toEqual(["a", "b"]);
});
