import os from "node:os";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { Project } from "../../engine/api.ts";
import { confirm, withProgress } from "../messages.ts";

/** Runs a preset's install command in a terminal, once the user has read it. False if they decline. */
export async function installAgent(
  project: Project,
  { name, title, install }: { name: string; title: string; install?: string },
): Promise<boolean> {
  if (!install) throw new UserError(t`The program of the agent “${name}” is not on the editor's PATH.`);
  if (!(await confirm(t`Install ${title}?`, t`This runs in a terminal: ${install}`, t`Install`)))
    return false;
  await withProgress(t`Installing ${title}`, () => runInTerminal(t`Install ${title}`, install));
  if ((await project.agents()).known.some((agent) => agent.name === name && agent.installed)) return true;
  throw new UserError(
    t`${title} is still not on the editor's PATH. See the terminal; if it was installed, restart the editor.`,
  );
}

/** As a task, because a bare terminal does not say when its command has ended. */
async function runInTerminal(name: string, command: string): Promise<void> {
  // Away from the project, whose own .npmrc could name another registry.
  const execution = new vscode.ShellExecution(command, { cwd: os.homedir() });
  const task = new vscode.Task(
    { type: "shell" },
    vscode.TaskScope.Workspace,
    name,
    "Stepwell",
    execution,
    [],
  );
  let listener: vscode.Disposable | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      listener = vscode.tasks.onDidEndTask((ended) => ended.execution.task.name === name && resolve());
      vscode.tasks.executeTask(task).then(undefined, reject);
    });
  } finally {
    listener?.dispose();
  }
}
