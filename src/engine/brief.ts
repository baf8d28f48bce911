import { join } from "node:path";
import { createPrompts } from "../agents/prompts.ts";
import { implementerAnchor } from "../core/anchors.ts";
import { UserError } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import type { Repository } from "../host/git/repository.ts";
import { RunFolder } from "../host/run-folder.ts";
import type { ProjectOptions } from "./api.ts";
import { resultFileBeside } from "./performers/by-hand.ts";
import { artifactsOf } from "./performers/dispatch.ts";
import { promptFolders } from "./prompt-folders.ts";

export function briefFor(
  repository: Repository,
  options: ProjectOptions,
  state: State,
  task: string,
): string {
  const unit = state.unitOfTask.get(task);
  const folder = [...(unit?.gates ?? [])].find(({ kind }) => kind === "taken-over")?.folder;
  if (!unit || !folder) throw new UserError(`Task ${task} has not been taken over. Take it over first.`);
  const step = {
    kind: "implement" as const,
    id: "",
    units: [unit.id],
    tip: state.tip,
    attempt: unit.attempts + 1,
    work: unit.work,
    degraded: false,
  };
  const anchor = implementerAnchor(
    state,
    step,
    artifactsOf({ state, folder: new RunFolder(repository, state.run) }),
    unit.work?.conflicts ?? [],
  );
  const prompt = createPrompts(promptFolders(repository, state, options)).brief(
    anchor,
    resultFileBeside(folder),
  );
  return `Work only in the folder ${join(folder, state.settings.subfolder ?? "")}, which is what “the current folder” means below.\n\n${prompt}`;
}
