// Only a person steers a run. An agent, a check or a hook that Stepwell started may not.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import { readJson } from "./files.ts";
import type { Repository } from "./git/repository.ts";
import { ancestors, isAlive, type ProcessIdentity } from "./identity.ts";

/** Names the repository whose run started this process. Runs in other repositories, as in a test suite, stay free. */
export const INSIDE_VARIABLE = "STEPWELL_INSIDE";

export function processesFolder(repository: Repository): string {
  return join(repository.store, "processes");
}

/** For a file that any program may have left: undefined too if it is too large, or a pipe that would never end. */
export function readBoundedJson<Value>(path: string, mostBytes: number): Value | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  return found?.isFile() && found.size <= mostBytes ? readJson(path) : undefined;
}

/** The variable is easily unset, so the line of parent processes is asked too. */
export function refuseIfStartedByRun(repository: Repository): void {
  const folder = processesFolder(repository);
  const working = (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (name) => readJson<ProcessIdentity>(join(folder, name)) ?? [],
  );
  const line = working.length > 0 ? [process.pid, ...ancestors()] : [];
  if (
    repository.git.env[INSIDE_VARIABLE] === repository.common ||
    working.some((each) => line.includes(each.pid) && isAlive(each))
  ) {
    throw new UserError(
      "This process was started by a run, and only a person may steer one. Report “blocked” with your question instead.",
    );
  }
}
