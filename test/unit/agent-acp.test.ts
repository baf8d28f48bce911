import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { Watchdog } from "../../src/agents/watchdog.ts";
import { killTree } from "../../src/host/kill-tree.ts";
import type { AcpAgent } from "../../src/host/presets.ts";
import { createBench, isRunning } from "../agents/fixtures.ts";

const odd = (way: string, changes: Partial<AcpAgent> = {}): AcpAgent => ({
  kind: "acp",
  name: "odd",
  command: "node",
  args: [fileURLToPath(new URL("../agents/odd-agent.js", import.meta.url)), way],
  env: {},
  ...changes,
});
const because = (reason: string, words: string) => ({ reason, message: expect.stringContaining(words) });
const summary = (text: string) => ({ kind: "result", result: { summary: text } });

test.each([
  ["a missing program", odd("works", { command: "no-such-agent" }), because("cannot-start", "no-such-agent")],
  ["a program that exits at once", odd("", { args: ["--nonsense"] }), because("cannot-start", "bad option")],
  ["no MCP over HTTP", odd("no-http"), because("cannot-start", "command agent")],
  ["an unknown mode", odd("works", { mode: "fast" }), because("cannot-start", "auto, careful")],
  ["a known mode", odd("works", { mode: "careful" }), summary("careful")],
  [
    "a model, where it offers none",
    odd("works", { model: "large" }),
    because("cannot-start", 'no model "large"'),
  ],
  [
    "refusals without end",
    odd("insists"),
    { kind: "invalid", message: expect.stringContaining("kept asking") },
  ],
  ["no login", odd("logged-out"), { reason: "login" }],
  ["a crash", odd("crashes"), because("outage", "out of memory")],
  ["a crash after the result", odd("crashes-after-result"), { kind: "result" }],
  ["an overflow", odd("overflows"), { kind: "overflow" }],
  ["a rate limit given as an answer", odd("speaks-of-limit"), because("rate-limit", "429")],
  ["a result sent with the wrong token", odd("wrong-token"), summary("401")],
])("an ACP agent's ending: %s", async (_, spec, ending) => {
  expect((await createBench().dispatch(spec)).ending).toMatchObject(ending);
});

test.each([
  ["silent", { silenceMs: 1500 }, "was silent"],
  ["chatters", { timeoutMs: 1500 }, "did not finish"],
])("an agent that is %s times out and is ended", async (way, limits, words) => {
  const bench = createBench();
  const { ending } = await bench.dispatch(odd(way), limits);
  expect(ending).toEqual({ kind: "timeout", message: expect.stringContaining(words) });
  expect(bench.pids.map(isRunning)).toEqual([false]);
});

test("a permission is granted or refused once, never always", async () => {
  const bench = createBench();
  const allowed = await bench.dispatch(odd("asks"), { askPermission: async () => ({ allowed: true }) });
  expect(allowed.ending).toMatchObject(summary("allow_once"));
  expect((await bench.dispatch(odd("asks"))).ending).toMatchObject(summary("reject_once"));
  expect(bench.questions).toEqual(["Use Fetch the docs"]);
});

test.each([
  ["fills-up", { kind: "handover", note: "Half of it is done." }],
  ["fills-up-and-crashes", { kind: "handover" }],
  ["fills-up-and-submits", { kind: "result" }],
])("an agent that %s", async (way, ending) => {
  expect((await createBench().dispatch(odd(way), { handsOver: true })).ending).toMatchObject(ending);
});

test("a context that has run low is not continued", async () => {
  const bench = createBench();
  const contexts = async (way: string): Promise<unknown> => {
    await bench.dispatch(odd(way), { continuation: "rest" });
    return (await bench.dispatch(odd(way), { continuation: "rest" })).ending;
  };
  expect(await contexts("counts-contexts")).toMatchObject(summary("1"));
  expect(await contexts("fills-up-and-submits")).toMatchObject(summary("2"));
});

test("a dispatch can be cancelled while a person is being asked", async () => {
  const bench = createBench();
  const stop = new AbortController();
  const askPermission = () => new Promise<never>(() => stop.abort(new Error("stopped")));
  await expect(bench.dispatch(odd("asks"), { askPermission, signal: stop.signal })).rejects.toThrow(
    "stopped",
  );
  expect(bench.pids.map(isRunning)).toEqual([false]);
});

test("a warm process is replaced when it has died, its slot is new or its settings changed", async () => {
  const bench = createBench();
  const works = async (changes = {}) =>
    expect((await bench.dispatch(odd("works", changes))).ending.kind).toBe("result");
  await works();
  await killTree(bench.pids[0] ?? 0);
  await works();
  fs.renameSync(bench.root, `${bench.root}.old`);
  fs.mkdirSync(bench.root);
  await works();
  await works({ env: { MODEL: "other" } });
  expect([...new Set(bench.pids)].map(isRunning)).toEqual([false, false, false, true]);
});

test("an agent that cannot close its contexts is recycled", async () => {
  const bench = createBench();
  for (let step = 0; step < 9; step++) await bench.dispatch(odd("works"));
  expect([...new Set(bench.pids)].map(isRunning)).toEqual([false, true]);
});

test("waiting for a person counts towards no time-out", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const expired = vi.fn();
  const watchdog = new Watchdog(100, 80);
  void watchdog.expired.then(expired);
  await vi.advanceTimersByTimeAsync(50);
  await watchdog.pausedFor(() => vi.advanceTimersByTimeAsync(10_000));
  await vi.advanceTimersByTimeAsync(49);
  expect(expired).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2);
  expect(expired).toHaveBeenCalledWith("total");
});
