import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { leaseHolder, tryLease, waitForLease } from "../../src/host/lease.ts";
import { folderWith } from "../support/folder.ts";
import { hostProgram, startProgram } from "../support/host-programs.ts";

const never = new AbortController().signal;
/** Tries each path that it is sent, keeps what it gets, and says whether it did. */
const TAKER = `import { createInterface } from "node:readline"; import { tryLease } from "./lease.ts";
  for await (const line of createInterface(process.stdin)) {
    const [path, at] = JSON.parse(line);
    while (Date.now() < at);
    console.log(tryLease(path) ? "won" : "lost");
  }`;

async function take(taker: ReturnType<typeof startProgram>, path: string, at = 0): Promise<string> {
  taker.child.stdin.write(`${JSON.stringify([path, at])}\n`);
  return taker.nextLine();
}

test("a lease has one holder, even within a process, and a late release frees nobody else's", () => {
  const folder = folderWith();
  const path = join(folder, "lock");
  const first = tryLease(path);
  expect([leaseHolder(path)?.pid, tryLease(path)]).toEqual([process.pid, undefined]);
  first?.release();
  expect([leaseHolder(path), readdirSync(folder)]).toEqual([undefined, []]);
  expect(tryLease(path)).toBeDefined();
  first?.release();
  expect(tryLease(path)).toBeUndefined();
});

test("age never breaks a lease, and its owner's death wakes a waiter", async () => {
  const path = join(folderWith(), "new/lock");
  const owner = startProgram([hostProgram(TAKER)]);
  await take(owner, path);
  for (const name of ["", ...readdirSync(path)]) utimesSync(join(path, name), 0, 0);
  expect([tryLease(path), leaseHolder(path)?.pid]).toEqual([undefined, owner.pid]);
  const waiting = waitForLease([path], never);
  await owner.kill();
  expect((await waiting).path).toBe(path);
});

test("of the processes that race for a dead owner's lease, exactly one wins", async () => {
  const [folder, program] = [folderWith(), hostProgram(TAKER)];
  const paths = Array.from({ length: 400 }, (_, round) => join(folder, `lock-${round}`));
  const dead = startProgram([program]);
  for (const path of paths) await take(dead, path);
  await dead.kill();
  const racers = Array.from({ length: 4 }, () => startProgram([program]));
  for (const path of paths) {
    const at = Date.now() + 3;
    const outcomes = await Promise.all(racers.map((racer) => take(racer, path, at)));
    expect(outcomes.sort()).toEqual(["lost", "lost", "lost", "won"]);
  }
});

test("processes that take turns never overlap", async () => {
  const folder = folderWith();
  const program =
    hostProgram(`import { mkdirSync, rmdirSync } from "node:fs"; import { tryLease } from "./lease.ts";
    const [path, inside] = process.argv.slice(2);
    for (let turns = 0; turns < 300; ) {
      const lease = tryLease(path);
      if (!lease) continue;
      mkdirSync(inside); rmdirSync(inside); turns++;
      lease.release();
    }
    console.log("done");`);
  const racers = [1, 2, 3].map(() => startProgram([program, join(folder, "lock"), join(folder, "inside")]));
  expect(await Promise.all(racers.map((racer) => racer.nextLine()))).toEqual(["done", "done", "done"]);
});

test("a kill at any moment leaves the lease takeable", async () => {
  const path = join(folderWith(), "lock");
  const program = hostProgram(`import { writeSync } from "node:fs"; import { tryLease } from "./lease.ts";
    tryLease(process.argv[2]).release(); writeSync(1, "ready\\n");
    for (;;) tryLease(process.argv[2]).release();`);
  for (let round = 0; round < 15; round++) {
    const owner = startProgram([program, path]);
    await owner.nextLine();
    await sleep(round);
    await owner.kill();
    (tryLease(path) ?? expect.fail("still held")).release();
  }
});

test("waiters take the first free path, in order of arrival, and one that gave up takes none", async () => {
  const folder = folderWith();
  const paths = [join(folder, "a"), join(folder, "b")];
  const [a, b] = [await waitForLease(paths, never), await waitForLease(paths, never)];
  expect([a.path, b.path]).toEqual(paths);
  const controller = new AbortController();
  const quitter = waitForLease(paths, controller.signal);
  const [first, second] = [waitForLease(paths, never), waitForLease(paths, never)];
  controller.abort("stop");
  await expect(quitter).rejects.toBe("stop");
  b.lease.release();
  expect(tryLease(b.path)).toBeUndefined();
  a.lease.release();
  expect([(await first).path, (await second).path]).toEqual([b.path, a.path]);
});
