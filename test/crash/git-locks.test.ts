import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { findRepository } from "../../src/host/git/repository.ts";
import { clearStaleLocks } from "../../src/host/stale-locks.ts";
import { installedCli } from "../support/installed-cli.ts";
import { awaits, raises, scenario, stage, until, writes } from "../support/scenario.ts";
import { leaveWorkInProgress } from "../support/work-in-progress.ts";

const cli = await installedCli();
const options = { review: false };
const locksIn = (repo) =>
  fs.readdirSync(path.join(repo.root, ".git"), { recursive: true }).filter((name) => name.endsWith(".lock"));

/** A real git, half-way through moving these refs to HEAD. */
async function gitHolding(repo, ...refs) {
  const git = spawn("git", ["update-ref", "--stdin"], { cwd: repo.root, env: repo.env });
  const exited = once(git, "exit");
  onTestFinished(() => void git.kill("SIGKILL"));
  git.stdin.write(`start\n${refs.map((ref) => `update ${ref} HEAD\n`).join("")}prepare\n`);
  await until(() => refs.every((ref) => repo.exists(`.git/${ref}.lock`)));
  return { finish: () => git.stdin.end("commit\n") && exited, kill: () => git.kill("SIGKILL") && exited };
}

test("locks that a killed git left on a run's refs, or in a slot, do not stop the run", async () => {
  const run = await stage({
    options,
    tasks: {
      1: [
        `${writes("half")}: > .git/index.lock; : > .git/HEAD.lock; ${raises("working")}${awaits("never")}`,
        "mv half whole",
      ],
    },
  });
  await (await run.create()).interruptAt("working");
  const work = run.repo.git("for-each-ref", "--format=%(refname)", "refs/stepwell/demo/work");
  await (await gitHolding(run.repo, "refs/heads/stepwell/demo", "refs/stepwell/demo/tip", work)).kill();
  await run.drive();
  expect([run.mode, run.files(), locksIn(run.repo)]).toEqual(["completed", ["README.md", "whole"], []]);
});

test("a lock that a live git holds is never removed, however old it is", async () => {
  const { repo } = await stage({});
  const git = await gitHolding(repo, "refs/heads/stepwell/demo");
  fs.utimesSync(path.join(repo.root, ".git/refs/heads/stepwell/demo.lock"), 0, 0);
  await clearStaleLocks(await findRepository(repo.root, repo.env), AbortSignal.timeout(1500));
  expect(await git.finish()).toEqual([0, null]);
  expect(repo.git("rev-parse", "stepwell/demo")).toBe(repo.git("rev-parse", "HEAD"));
});

test("a lock that stops a live run is cleared on trying again, once its git has died", async () => {
  const run = await stage({ options, tasks: { 1: writes("a") + raises("working") + awaits("go") } });
  const driving = (await run.create()).drive({ stay: true });
  await until(() => run.flagged("working") && run.repo.exists(".git/refs/heads/stepwell/demo"));
  const git = await gitHolding(run.repo, "refs/heads/stepwell/demo");
  run.flag("go");
  await until(async () => (await run.refresh()).gate);
  expect(run.gate.question + run.gate.detail).toContain("demo.lock");
  await git.kill();
  await run.answer("retry");
  expect([(await driving).mode, run.landed(), run.task("1").attempts]).toEqual(["completed", ["1"], 1]);
});

test("a lock of the user's own is left alone, and a delivery that meets it changes nothing", async () => {
  const run = await scenario({
    options,
    before: leaveWorkInProgress,
    tasks: { 1: writes("a") + writes("README.md") },
  });
  const before = run.repo.snapshot();
  // Git meets this one only after it has written the files and the index.
  await (await gitHolding(run.repo, "refs/heads/main")).kill();
  await run.steer({ type: "deliver", how: "merge" });
  expect(run.view.delivery).toMatchObject({ ok: false, message: expect.stringContaining(".lock") });
  expect([run.repo.snapshot(), locksIn(run.repo)]).toEqual([
    before,
    expect.arrayContaining(["refs/heads/main.lock"]),
  ]);
});

describe.skipIf(process.platform === "win32")("a delivery that is killed while git writes the files", () => {
  /** Git has replaced `a`, added `b` and removed `gone`, and waits in a filter before it writes `slow`. */
  async function halfDelivered() {
    const run = await scenario({
      options,
      files: { a: "old\n", gone: "old\n", slow: "old\n", z: "old\n", ".gitattributes": "slow filter=slow\n" },
      before: leaveWorkInProgress,
      tasks: { 1: `rm gone; ${["a", "b", "slow", "z"].map((name) => writes(name, "new\n")).join("")}` },
    });
    run.repo.git("config", "filter.slow.smudge", `${raises("writing")}${awaits("go")}cat`);
    const before = run.repo.snapshot();
    const child = spawn(cli, ["deliver", "--merge"], {
      cwd: run.repo.root,
      env: run.repo.env,
      stdio: "ignore",
      detached: true,
    });
    const exited = once(child, "exit");
    await until(() => run.flagged("writing"));
    expect([run.repo.read("a"), run.repo.exists("slow"), locksIn(run.repo)]).toEqual([
      "new\n",
      false,
      ["index.lock"],
    ]);
    return {
      run,
      before,
      kill: (withGit) => process.kill(withGit ? -child.pid : child.pid, "SIGKILL") && exited,
    };
  }

  test.each([
    ["with its git, it is finished on resuming", true],
    ["alone, its git is waited for", false],
  ])("%s", async (_, withGit) => {
    const { run, before, kill } = await halfDelivered();
    await kill(withGit);
    const driving = run.drive();
    await until(async () => (await run.project.view()).live);
    run.flag("go");
    await driving;
    expect([run.view.delivery.ok, locksIn(run.repo)]).toEqual([true, []]);
    expect(run.repo.snapshot()).toMatchObject({ status: before.status, stash: before.stash });
    expect(run.repo.git("rev-parse", "main")).toBe(run.repo.git("rev-parse", "stepwell/demo"));
  });

  test("if it can no longer be finished, it is taken back, and what the user has edited since stays", async () => {
    const { run, before, kill } = await halfDelivered();
    await kill(true);
    run.flag("go");
    run.repo.write({ z: "mine\n" });
    await run.drive();
    expect([run.view.delivery.ok, run.repo.read("z"), locksIn(run.repo)]).toEqual([false, "mine\n", []]);
    run.repo.write({ z: "old\n" });
    expect(run.repo.snapshot()).toEqual(before);
  });
});

test("a delivery that git refuses does not bring back a file that the user deleted", async () => {
  const run = await scenario({
    options,
    files: { a: "old\n", b: "old\n" },
    tasks: { 1: writes("a") + writes("b") },
  });
  fs.rmSync(path.join(run.repo.root, "a"));
  run.repo.write({ b: "" });
  const before = run.repo.snapshot();
  await run.steer({ type: "deliver", how: "merge" });
  expect([run.view.delivery.ok, run.repo.snapshot()]).toEqual([false, before]);
});
