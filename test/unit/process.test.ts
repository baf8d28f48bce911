import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { identify } from "../../src/host/identity.ts";
import { killTree } from "../../src/host/kill-tree.ts";
import { openLog } from "../../src/host/log.ts";
import { findProgram, type RunOptions, runProgram, runShell } from "../../src/host/process.ts";
import { createRedactor } from "../../src/host/secrets.ts";
import { folderWith } from "../support/folder.ts";

function options(overrides: Partial<RunOptions> = {}): RunOptions {
  const cwd = folderWith();
  const log = openLog(join(cwd, "log"), createRedactor(["open-sesame"]));
  onTestFinished(() => log.close());
  const signal = new AbortController().signal;
  return {
    cwd,
    env: { PATH: process.env.PATH },
    log,
    timeoutMs: 60_000,
    silenceMs: 60_000,
    signal,
    ...overrides,
  };
}

const node = (source: string, given: RunOptions) => runProgram(process.execPath, ["-e", source], given);
const printedPid = (given: RunOptions): number =>
  Number(/^\d+$/m.exec(given.log.tail())?.[0] ?? expect.fail("no pid"));

test("a program gets its input and only the given environment, and its output is logged", async () => {
  let stdout = "";
  const given = options({ input: "héllo\n", env: { GIVEN: "yes" }, onStdout: (text) => (stdout += text) });
  const source =
    "process.stdin.pipe(process.stdout); console.error(process.env.GIVEN, process.env.VITEST); process.exitCode = 3";
  expect(await node(source, given)).toEqual({ exit: 3, ms: expect.any(Number) });
  expect(stdout).toBe("héllo\n");
  expect(given.log.tail().split("\n").sort()).toEqual(["", "héllo", "yes undefined"]);
});

test("input that is never read is no error", async () => {
  expect((await runShell("exit 0", options({ input: "x".repeat(5_000_000) }))).exit).toBe(0);
});

test("what cannot start exits 127, with the reason in the log", async () => {
  const missing = options();
  expect((await runProgram("stepwell-no-such-program", [], missing)).exit).toBe(127);
  expect(missing.log.tail()).toMatch(/stepwell-no-such-program.*ENOENT/);
  const nowhere = options({ cwd: join(folderWith(), "gone") });
  expect((await runShell("exit 0", nowhere)).exit).toBe(127);
  expect(nowhere.log.tail()).toContain("does not exist");
  expect((await runShell("exit\0", options())).exit).toBe(127);
});

test("the two time limits are told apart, and an infinite one never fires", async () => {
  expect(await node("setInterval(() => {}, 1000)", options({ silenceMs: 50 }))).toMatchObject({
    exit: null,
    timedOut: "silence",
  });
  expect(await node("setInterval(console.log, 5)", options({ timeoutMs: 200 }))).toMatchObject({
    exit: null,
    timedOut: "total",
  });
  expect(
    (await node("setTimeout(() => {}, 50)", options({ timeoutMs: Infinity, silenceMs: Infinity }))).exit,
  ).toBe(0);
});

test("a callback that throws ends the program and rejects", async () => {
  let pid = 0;
  const onProcess = (started: number): void => {
    pid = started;
    throw new Error("cannot record");
  };
  await expect(node("setInterval(() => {}, 1000)", options({ onProcess }))).rejects.toThrow("cannot record");
  expect(identify(pid)).toBeUndefined();
});

test("findProgram searches the given PATH only", async () => {
  expect(await findProgram("node", { PATH: dirname(process.execPath) })).toMatch(/node(\.exe)?$/i);
  expect(await findProgram("node", { PATH: folderWith() })).toBeUndefined();
  expect(await findProgram("node", {})).toBeUndefined();
});

describe.skipIf(process.platform === "win32")("process trees", () => {
  const detachedChild = `const child = require("child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
    child.unref(); console.log(String(child.pid));`;

  test.each(["sleep 600 &", "sleep 600 >/dev/null 2>&1 &", "trap '' TERM; sleep 600 &"])(
    "`%s` does not outlive its command",
    async (command) => {
      const given = options();
      expect((await runShell(`${command} echo $!`, given)).exit).toBe(0);
      expect(identify(printedPid(given))).toBeUndefined();
    },
  );

  test("an abort rejects with its reason once the tree is dead, children in other groups included", async () => {
    const controller = new AbortController();
    const given = options({ signal: controller.signal, onStdout: () => controller.abort("stop") });
    await expect(node(`${detachedChild} setInterval(() => {}, 1000)`, given)).rejects.toBe("stop");
    expect(identify(printedPid(given))).toBeUndefined();
    await expect(runShell("echo again", given)).rejects.toBe("stop");
    expect(given.log.tail()).not.toContain("again");
  });

  test("a daemon that holds the pipes does not hang the command", async () => {
    const given = options();
    expect((await node(detachedChild, given)).exit).toBe(0);
    await killTree(printedPid(given));
  });

  test("a stopped program may clean up first", async () => {
    const controller = new AbortController();
    const given = options({ signal: controller.signal, onStdout: () => controller.abort("stop") });
    const source = `process.on("SIGTERM", () => { console.log("tidied"); process.exit(1); });
      console.log("ready"); setInterval(() => {}, 1000)`;
    await expect(node(source, given)).rejects.toBe("stop");
    expect(given.log.tail()).toContain("tidied");
  });

  test("a secret is redacted though the other stream writes in the middle of it", async () => {
    const given = options();
    await runShell("printf open-; sleep 0.05; echo noise >&2; sleep 0.05; echo sesame", given);
    expect(given.log.tail()).toContain("[redacted]");
  });
});
