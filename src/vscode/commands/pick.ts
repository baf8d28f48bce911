import path from "node:path";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { RunView, TaskView } from "../../core/views/types.ts";
import type { Project } from "../../engine/api.ts";
import { plain } from "../plain.ts";
import { summaryOf } from "../standing.ts";
import { parseId, type Target } from "../target.ts";
import { localFolders, type OpenRun, type Workspace } from "../workspace.ts";

/** The run, task or gate that a command was invoked on, with its run as it is now. */
export async function subjectOf(workspace: Workspace, subject: unknown): Promise<OpenRun | undefined> {
  if (typeof subject !== "string") return undefined;
  const target = parseId(subject);
  return { target, view: await workspace.project(target).view(target.run) };
}

/** The subject, else the only run that fits, else the user's choice. `verb` completes "No run to …". */
export async function pickRun(
  workspace: Workspace,
  subject: unknown,
  verb: string,
  fits: (view: RunView) => boolean = () => true,
): Promise<OpenRun | undefined> {
  const given = await subjectOf(workspace, subject);
  if (given) return given;
  const runs = workspace.runs.filter(({ view }) => fits(view));
  if (runs.length === 0) throw new UserError(`There is no run to ${verb}.`);
  if (runs.length === 1) return runs[0];
  const items = runs.map((run) => ({
    label: plain(run.view.title),
    description: summaryOf(run.view),
    detail: plain(`${run.view.branch} in ${path.basename(run.target.root)}`),
    run,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Choose the run to ${verb}` }))?.run;
}

export async function pickTask(
  workspace: Workspace,
  subject: unknown,
  request: TaskView["can"][number],
): Promise<{ target: Target; task: TaskView } | undefined> {
  const verb = request === "note" ? "send a note to" : request.replace("-", " ");
  const given = await subjectOf(workspace, subject);
  const named = given?.view.tasks.find(({ id }) => id === given.target.task);
  if (given && named) return { target: given.target, task: named };
  const items = (given ? [given] : workspace.runs).flatMap(({ target, view }) =>
    view.tasks
      .filter((task) => task.can.includes(request))
      .map((task) => ({
        label: plain(`${task.id} ${task.title}`),
        description: plain([task.note, view.run].filter(Boolean).join(" · ")),
        target,
        task,
      })),
  );
  if (items.length === 0) throw new UserError(`There is no task to ${verb}.`);
  return vscode.window.showQuickPick(items, { placeHolder: `Choose the task to ${verb}` });
}

/** The workspace folder that holds the file, else the only one, else the user's choice. */
export async function pickFolder(file?: vscode.Uri): Promise<string | undefined> {
  const folders = localFolders();
  if (folders.length === 0) throw new UserError("Open a folder first.");
  const folder =
    (file && vscode.workspace.getWorkspaceFolder(file)) ??
    (folders.length === 1
      ? folders[0]
      : await vscode.window.showWorkspaceFolderPick({ placeHolder: "Choose the project" }));
  return folder?.uri.fsPath;
}

export async function pickProject(workspace: Workspace): Promise<Project | undefined> {
  const folder = await pickFolder();
  return folder === undefined ? undefined : (await workspace.open(folder)).project;
}
