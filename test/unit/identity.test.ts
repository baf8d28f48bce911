import { describe, expect, onTestFinished, test } from "vitest";
import {
  ancestors,
  endOrphans,
  identify,
  isAlive,
  ownIdentity,
  type ProcessIdentity,
} from "../../src/host/identity.ts";
import { killTree } from "../../src/host/kill-tree.ts";
import { parseTable } from "../../src/host/process-table.ts";
import { startProgram } from "../support/host-programs.ts";

const identityOf = (pid: number): ProcessIdentity => identify(pid) ?? expect.fail(`${pid} is not running`);
const idle = ["-e", "setInterval(() => {}, 1000)"];

test("an identity is alive until its process ends, and on another host always", async () => {
  const program = startProgram(idle);
  const identity = identityOf(program.pid);
  expect([isAlive(identity), isAlive(ownIdentity())]).toEqual([true, true]);
  await program.kill();
  expect([isAlive(identity), identify(program.pid)]).toEqual([false, undefined]);
  expect(isAlive({ ...identity, host: "elsewhere" })).toBe(true);
});

test("a process that reuses a pid is neither taken for the old one nor ended", async () => {
  const stranger = identityOf(startProgram(idle).pid);
  const earlier = { ...stranger, start: stranger.start.replace(/\d+$/, "1") };
  expect(isAlive(earlier)).toBe(false);
  await endOrphans(earlier);
  await endOrphans({ ...stranger, host: "elsewhere" });
  expect(isAlive(stranger)).toBe(true);
  await endOrphans(stranger);
  expect(identify(stranger.pid)).toBeUndefined();
});

test("ancestors start with the parent", () => {
  expect(ancestors()[0]).toBe(process.ppid);
});

test("the tables of ps and PowerShell are read alike", () => {
  const started = Date.UTC(2025, 2, 3, 9, 5, 7);
  expect(
    parseTable("  412     1   412 Z+   Mon Mar  3 09:05:07 2025   \n88 4 0 R 2025-03-03T09:05:07\r\n"),
  ).toEqual([
    { pid: 412, parent: 1, group: 412, session: 0, started, zombie: true },
    { pid: 88, parent: 4, group: 0, session: 0, started, zombie: false },
  ]);
});

describe.skipIf(process.platform === "win32")("with process groups", () => {
  test("a zombie is dead", async () => {
    const parent = startProgram(["-c", "sleep 600 & echo $!; exec sleep 600"], "sh");
    const child = identityOf(Number(await parent.nextLine()));
    process.kill(child.pid, "SIGKILL");
    await expect.poll(() => isAlive(child), { timeout: 30_000 }).toBe(false);
  });

  test("a group is ended after its leader has gone, unless the machine has restarted since", async () => {
    const leader = startProgram(["-c", "sleep 600 & echo $!; read line"], "sh");
    const member = identityOf(Number(await leader.nextLine()));
    onTestFinished(() => (isAlive(member) ? killTree(member.pid) : undefined));
    const identity = identityOf(leader.pid);
    await leader.kill();
    await endOrphans({ ...identity, start: "another-boot:1" });
    expect(isAlive(member)).toBe(true);
    await endOrphans(identity);
    expect(identify(member.pid)).toBeUndefined();
  });
});
