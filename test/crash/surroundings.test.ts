// Sleep, a clock that jumps, a reused pid, and several front ends at once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openProject } from "../../src/engine/project.ts";
import { identify, isAlive, nameOf } from "../../src/host/identity.ts";
import { leaseHolder } from "../../src/host/lease.ts";
import { startProgram } from "../support/host-programs.ts";
import { installedCli } from "../support/installed-cli.ts";
import { awaits, hangs, RESOURCES, raises, says, stage, until, writes } from "../support/scenario.ts";

const cli = await installedCli();
const options = { review: false };
const YEAR_MS = 365 * 86_400_000;
const lockOf = (run) => path.join(run.repo.root, ".git/stepwell/runs/demo/lock");

function resume({ repo }) {
  const child = spawn(cli, ["resume"], { cwd: repo.root, env: repo.env, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  return Object.assign(child, { exited: once(child, "exit") });
}

function shiftClock(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

test.skipIf(process.platform === "win32")(
  "a sleep longer than every time limit ends no agent and no check, and loses no lock",
  async () => {
    const limit = 8;
    const run = await stage({
      options,
      config: { timeouts: { agent: limit, check: limit, checkSilence: limit } },
      check: `if [ ! -e 1.txt ]; then ${raises("checking")}${awaits("go")}fi`,
      tasks: { 1: writes("1.txt") + raises("working") + awaits("go") },
    });
    const owner = resume(await run.create());
    await until(() => run.flagged("working") && run.flagged("checking"));
    owner.kill("SIGSTOP");
    const following = run.drive();
    await sleep(limit * 1000 + 500);
    expect(leaseHolder(lockOf(run)).pid).toBe(owner.pid);
    owner.kill("SIGCONT");
    // The timers that fell due get their turn before the work ends.
    await sleep(300);
    run.flag("go");
    expect([await owner.exited, (await following).mode, run.calls().length]).toEqual([
      [0, null],
      "completed",
      1,
    ]);
    expect(run.task("1")).toMatchObject({ attempts: 1, lastFailure: null });
    expect(run.view.usage.minutes * 60).toBeLessThan((Date.now() - run.view.createdAt) / 1000 - limit + 1);
  },
);

test.each([YEAR_MS, -YEAR_MS])("a clock that jumps by %i ms under an agent costs nothing", async (ms) => {
  const run = await stage({ options, tasks: { 1: writes("a") + raises("working") + awaits("go") } });
  const driving = (await run.create()).drive();
  await until(() => run.flagged("working"));
  shiftClock(ms);
  run.flag("go");
  expect([(await driving).mode, run.task("1").attempts, run.calls().length]).toEqual(["completed", 1, 1]);
  expect(run.view.usage.minutes).toSatisfy((minutes) => minutes > 0 && minutes < 10);
});

test.each([
  ["set back, waits no longer than it meant to", 2, -YEAR_MS],
  ["put forward, ends its wait", 1500, YEAR_MS],
])("during an outage a run whose clock is %s", async (_, backoff, ms) => {
  const run = await stage({
    options,
    config: { timeouts: { backoff } },
    tasks: { 1: [says({ outcome: "unavailable", summary: "Overloaded" }), writes("a")] },
  });
  const driving = (await run.create()).drive();
  await until(() => run.repo.read(".git/stepwell/runs/demo/journal.jsonl").includes('"kind":"wait"'));
  shiftClock(ms);
  expect([(await driving).mode, run.task("1").attempts]).toEqual(["completed", 1]);
});

test("the run made last is the latest, although the clock was set back", async () => {
  const run = await (await stage({ tasks: { 1: {} } })).create();
  shiftClock(-YEAR_MS);
  await run.project.start("Another", { ...run.options, quick: true });
  expect((await run.project.view()).run).toBe("another");
});

test("strangers that got the pids of a dead owner and its agent neither hold the run nor are ended", async () => {
  const run = await stage({
    options,
    tasks: { 1: [writes("half") + raises("working") + hangs, "mv half whole"] },
  });
  const owner = resume(await run.create());
  await until(() => run.flagged("working"));
  const dead = identify(owner.pid);
  owner.kill("SIGKILL");
  await owner.exited;

  const stranger = identify(startProgram(["-e", "setInterval(() => {}, 1000)"]).pid);
  const reused = { ...dead, pid: stranger.pid };
  const files = fs
    .readdirSync(run.repo.scratch, { recursive: true })
    .map((name) => path.join(run.repo.scratch, name));
  const leases = files.filter((file) => path.basename(file) === nameOf(dead));
  const noted = files.filter((file) => path.basename(path.dirname(file)) === "processes");
  const agent = JSON.parse(fs.readFileSync(noted[0], "utf8"));
  for (const file of leases) fs.renameSync(file, path.join(path.dirname(file), nameOf(reused)));
  fs.writeFileSync(noted[0], JSON.stringify(reused));

  await run.drive();
  expect([leases.length, run.mode, run.files()]).toEqual([2, "completed", ["README.md", "whole"]]);
  // The true agent is then found by its variables.
  expect([isAlive(stranger), isAlive(agent)]).toEqual([true, false]);
});

test("two windows and two CLIs race for a run whose owner is killed: each step runs once, and one answer counts", async () => {
  const run = await stage({
    options,
    tasks: {
      1: [writes("half") + raises("working") + hangs, "mv half whole"],
      2: { requires: "1" },
      3: { requires: "1", level: "L3" },
    },
  });
  const first = resume(await run.create());
  await until(() => run.flagged("working"));
  const windows = [
    run.project,
    await openProject(run.repo.root, { resources: RESOURCES, env: run.repo.env }),
  ];
  const closed = new AbortController();
  onTestFinished(() => closed.abort());
  const drives = windows.map((window) => window.drive(run.id, { stay: true, signal: closed.signal }));
  const second = resume(run);
  first.kill("SIGKILL");
  await until(async () => (await run.refresh()).gate);

  const request = { type: "answer", gate: run.gate.id, option: "approve" };
  const answers = await Promise.allSettled(windows.map((window) => window.steer(run.id, request)));
  expect(answers.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect((await Promise.all(drives)).map(({ mode }) => mode)).toEqual(["completed", "completed"]);
  expect([0, 3]).toContain((await second.exited)[0]);
  expect([
    run.landed().sort(),
    run
      .calls("implementer")
      .map(({ task }) => task)
      .sort(),
  ]).toEqual([
    ["1", "2", "3"],
    ["1", "1", "2", "3"],
  ]);
});

test("the same plan, run from three places at once, makes one run", async () => {
  const run = await stage({ tasks: { 1: {} } });
  const projects = await Promise.all(
    [1, 2, 3].map(() => openProject(run.repo.root, { resources: RESOURCES, env: run.repo.env })),
  );
  expect(await Promise.all(projects.map((project) => project.create(run.plan, run.options)))).toEqual([
    "demo",
    "demo",
    "demo",
  ]);
});

test("a run held from another host that does not answer is not taken, and the way out is named", async () => {
  const run = await (await stage({ options, tasks: { 1: {} } })).create();
  run.repo.write({ [path.join(lockOf(run), nameOf({ host: "old-container", pid: 7, start: "1" }))]: "" });
  await expect(run.project.steer(run.id, { type: "cancel" })).rejects.toThrow(
    new RegExp(`old-container.*remove ${lockOf(run)}`),
  );
  const said = [];
  const unwatch = run.project.watch(({ entries }) => said.push(...entries.map(({ text }) => text)));
  const driving = run.drive();
  await until(() => said.length > 0).finally(unwatch);
  expect(said).toEqual([expect.stringMatching(new RegExp(`old-container.*remove ${lockOf(run)}`))]);
  fs.rmSync(lockOf(run), { recursive: true });
  expect((await driving).mode).toBe("completed");
});
