// A folder that may have no git yet.

import path from "node:path";
import { t } from "@vscode/l10n";
import { NotARepository } from "../../core/errors.ts";
import type { Project } from "../../engine/api.ts";
import { confirm } from "../messages.ts";
import type { Workspace } from "../workspace.ts";

export async function projectIn(workspace: Workspace, folder: string): Promise<Project | undefined> {
  try {
    return (await workspace.open(folder)).project;
  } catch (error) {
    if (error instanceof NotARepository) return undefined;
    throw error;
  }
}

export async function offerRepository(workspace: Workspace, folder: string): Promise<Project | undefined> {
  const { initRepository } = await import("../../engine/start.ts");
  const detail = t`Stepwell delivers its work as a git branch. This runs “git init” and commits the folder’s files, so that agents can see them. Dependencies and secrets are left out.`;
  if (
    !(await confirm(t`Create a git repository in “${path.basename(folder)}”?`, detail, t`Create Repository`))
  )
    return undefined;
  await initRepository(folder, workspace.options.env);
  return projectIn(workspace, folder);
}
