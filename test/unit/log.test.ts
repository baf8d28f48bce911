import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compressLog, openLog, readLog } from "../../src/host/log.ts";
import { createRedactor } from "../../src/host/secrets.ts";
import { folderWith } from "../support/folder.ts";

const token = `${"gh"}p_${"q7Rb2Zk9Lw4T".repeat(3)}`;
const key = ["BEGIN", "END"]
  .map((edge) => `-----${edge} PRIVATE ${"KEY"}-----`)
  .join(`\n${"Zk9L".repeat(16)}\nQQ==\n`);
const redact = createRedactor(["open sesame 42"]);

async function logged(path: string, pieces: string[]): Promise<string> {
  const log = openLog(path, redact);
  for (const piece of pieces) log.write(piece);
  await log.close();
  return readLog(path);
}

test("secrets are redacted however the writes split them", async () => {
  const folder = folderWith();
  const text = `one ${token}\ntwo\n${key}\nthree open sesame 42`;
  let run = 0;
  const property = fc.asyncProperty(fc.array(fc.nat(text.length), { maxLength: 30 }), async (cuts) => {
    const pieces = [0, ...cuts.sort((a, b) => a - b)].map((cut, at) => text.slice(cut, cuts[at]));
    expect(await logged(join(folder, `${run++}.log`), pieces)).toBe(
      "one [redacted]\ntwo\n[redacted]\nthree [redacted]",
    );
  });
  await fc.assert(property, { seed: 1 });
});

test("secrets are redacted in a line too long to hold back", async () => {
  const text = `${token} open sesame 42 😀 `.repeat(10_000);
  const written = await logged(join(folderWith(), "a.log"), text.match(/.{1,999}/g) ?? []);
  expect(written === "[redacted] [redacted] 😀 ".repeat(10_000)).toBe(true);
});

test("a huge log keeps its start and its end", async () => {
  const path = join(folderWith(), "new/folder/a.log");
  const log = openLog(path, redact);
  log.write("first\n");
  for (let piece = 0; piece < 300; piece++) log.write(`${"-".repeat(99)}\n`.repeat(1000));
  log.write(`last ${token}`);
  expect(log.tail()).toHaveLength(64 * 1024);
  expect(log.tail().slice(-15)).toBe("last [redacted]");
  await log.close();

  const text = await readLog(path);
  expect(statSync(path).size).toBeLessThanOrEqual(8 * 1024 * 1024);
  expect([text.slice(0, 6), text.slice(-15)]).toEqual(["first\n", "last [redacted]"]);
  expect(text.match(/was cut/g)).toHaveLength(1);
});

test("a log appends, and reads the same once compressed", async () => {
  const path = join(folderWith(), "a.log");
  expect(await readLog(path)).toBe("");
  await logged(path, ["one\n"]);
  await logged(path, ["two\n"]);
  await compressLog(path);
  await compressLog(path);
  expect(existsSync(path)).toBe(false);
  expect(await readLog(path)).toBe("one\ntwo\n");
  expect(await logged(path, ["three\n"])).toBe("one\ntwo\nthree\n");
});
