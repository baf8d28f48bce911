import { afterEach, describe, test } from "vitest";
import { findPrograms } from "./programs.js";

export const programs = findPrograms();
if (programs.missing.length > 0) {
  const message = ["THE EDITOR TESTS DID NOT RUN.", ...programs.missing].join("\n");
  if (process.env.CI === "true") throw new Error(message);
  process.stderr.write(`\n${message}\n\n`);
}

export const inEditor = describe.skipIf(programs.missing.length > 0);

/** Tests that share an editor and follow each other. After one failure the rest would only wait for what cannot come. */
export function steps(ui) {
  let failed = false;
  afterEach(async ({ task }) => {
    if (task.result.state === "fail") {
      failed = true;
      await ui().screenshot("failure");
    } else if (task.result.state === "pass") await ui().tidy();
  });
  return (name, body) => test(name, ({ skip }) => (failed ? skip() : body()));
}

/** The ids of the tasks that have a commit on the run's branch and not on `main`. */
export function landedIn(repository, run) {
  return repository
    .git("log", "--format=%(trailers:key=Stepwell-Task,valueonly)", `main..stepwell/${run}`)
    .split(/\s+/)
    .filter(Boolean)
    .sort();
}
