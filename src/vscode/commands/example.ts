import { execFile } from "node:child_process";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { ProjectOptions } from "../../engine/api.ts";
import { withProgress } from "../messages.ts";
import { hasEnded } from "../standing.ts";
import type { Command, Context } from "./context.ts";
import { accompany, launch } from "./launch.ts";

const LAST_EXAMPLE = "example";

/** Runs the bundled plan in a scratch repository, which joins the tree without changing the window's folders. */
export const tryExample: Command = async (context) => {
  const { options } = context.workspace;
  // The walkthrough opens as a preview, whose place the approval's page would take.
  await vscode.commands.executeCommand("workbench.action.keepEditor");
  const root = await withProgress(t`Preparing the example`, () => createScratchProject(options));
  const agent = path.join(options.resources, "example", "agent.js");
  const quoted = process.platform === "win32" ? `"${agent}"` : `'${agent.replaceAll("'", "'\\''")}'`;
  const { project } = await context.workspace.open(root);
  await context.extension.workspaceState.update(LAST_EXAMPLE, root);
  const create = (): Promise<string> => project.create("plan.md", { agentCommand: `node ${quoted}` });
  await accompany(context, await launch(context, project, create));
};

/** The example is in none of the window's folders, yet it survives a reload until it has been seen to its end. */
export async function reopenExample({ extension: { workspaceState }, workspace }: Context): Promise<void> {
  const root = workspaceState.get<string>(LAST_EXAMPLE);
  if (!root) return;
  const opened = await workspace.open(root).catch(() => undefined);
  if (!opened || opened.repository.runs.every(hasEnded)) await workspaceState.update(LAST_EXAMPLE, undefined);
}

async function createScratchProject({ resources, env }: ProjectOptions): Promise<string> {
  const run = (cwd: string, program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { cwd, env, windowsHide: true });
  for (const program of ["git", "node"]) {
    await run(resources, program, "--version").catch(() => {
      throw new UserError(t`The example needs ${program}, which is not on the editor's PATH.`);
    });
  }
  const scratch = await fs.realpath(await fs.mkdtemp(path.join(os.tmpdir(), "stepwell-")));
  const root = path.join(scratch, "stepwell-example");
  await fs.cp(path.join(resources, "example", "project"), root, { recursive: true });
  // A run speaks the language of its plan.
  if (vscode.env.language === "zh-cn")
    await fs.copyFile(path.join(resources, "example", "plan.zh-cn.md"), path.join(root, "plan.md"));
  const git = (...args: string[]) => run(root, "git", ...args);
  await git("init", "--quiet", "--initial-branch=main");
  // The example must work for someone with no git identity, and must not ask for their signing key.
  await git("config", "user.name", "Stepwell example");
  await git("config", "user.email", "example@stepwell.invalid");
  await git("config", "commit.gpgSign", "false");
  await git("add", "--all");
  await git("commit", "--quiet", "--no-verify", "--message", "Start the example project");
  return root;
}
