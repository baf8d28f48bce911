import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import which from "which";
import { stage } from "../support/scenario.ts";

export const attempts = (run) => run.view.tasks.map((task) => task.attempts);

/** Finished, with each task done at its first attempt. */
export function expectNoRetrySpent(run) {
  expect(run.view.gates.map(({ question, detail }) => `${question}\n${detail}`)).toEqual([]);
  expect([run.mode, attempts(run)]).toEqual(["completed", run.view.tasks.map(() => 1)]);
}

export async function deliver(run, how = "merge") {
  await run.steer({ type: "deliver", how });
  expect(await run.history()).not.toContain("Not delivered");
  expect(run.repo.git("rev-parse", "HEAD^{tree}")).toBe(
    run.repo.git("rev-parse", `${run.view.branch}^{tree}`),
  );
}

/** From creation through checks and review, with the user's checkout untouched, and then delivered into it. */
export async function journey(spec) {
  const run = await stage(spec);
  const before = run.repo.snapshot();
  await (await run.create()).drive();
  expectNoRetrySpent(run);
  expect(run.calls("reviewer")).not.toEqual([]);
  expect(run.repo.snapshot()).toEqual(before);
  await deliver(run, spec.how);
  expect(run.repo.git("status", "--porcelain", "--ignore-submodules")).toBe("");
  run.repo.git("fsck", "--no-dangling");
  return run;
}

/** The project becomes a clone of what it was, over file://. Returns the origin's folder. */
export function becomeClone(repo, ...flags) {
  const origin = repo.root;
  repo.git("config", "uploadpack.allowFilter", "true");
  repo.git("clone", "-q", ...flags, `file://${origin}`, "../clone");
  repo.root = path.join(repo.scratch, "clone");
  return origin;
}

/** Puts one more of this machine's programs on the test's PATH. */
export function allowProgram(repo, name) {
  const found = which.sync(name, { nothrow: true });
  if (!found) throw new Error(`This test needs ${name}. See .ci/run.`);
  fs.symlinkSync(found, path.join(repo.bin, name));
}

/** Runs a script before each call of git. In it, $GIT is the real one. Returns what undoes this. */
export function wrapGit(repo, script) {
  const link = path.join(repo.bin, "git");
  const real = fs.realpathSync(link);
  fs.rmSync(link);
  repo.write({ [link]: `#!/bin/sh\nGIT='${real}'\n${script}\nexec "$GIT" "$@"\n` });
  return () => {
    fs.rmSync(link);
    fs.symlinkSync(real, link);
  };
}

export const tellsProject = (repo) => {
  repo.env.PROJECT = repo.root;
};
