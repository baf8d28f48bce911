import * as vscode from "vscode";
import type { Entry } from "../../core/views/types.ts";
import { showText, textUri } from "../documents.ts";
import { notify } from "../messages.ts";
import { clockOf } from "../output.ts";
import { plain } from "../plain.ts";
import { versionUri } from "../versions.ts";
import type { Command } from "./context.ts";
import { pickRun } from "./pick.ts";

const LOG_ICONS: Record<Entry["tone"], string> = {
  info: "output",
  good: "output",
  warning: "warning",
  bad: "error",
};

export const showDiff: Command = async ({ workspace }, subject) => {
  const run = await pickRun(workspace, subject, "show");
  if (!run) return;
  const { target, view } = run;
  let { task } = target;
  const landed = view.tasks.filter(({ commit }) => commit);
  if (typeof subject !== "string" && landed.length > 1) {
    const items = [
      { label: "The whole run", description: plain(view.branch), id: undefined },
      ...landed.map(({ id, title }) => ({ label: plain(`${id} ${title}`), id })),
    ];
    const chosen = await vscode.window.showQuickPick(items, { placeHolder: "Choose the changes to show" });
    if (!chosen) return;
    task = chosen.id;
  }
  const diff = await workspace.project(target).diff(target.run, { task });
  if (diff.files.length === 0) {
    notify("info", `${task ? `Task ${task}` : `“${view.title}”`} has no changes to show.`);
    return;
  }
  const resources = diff.files.map(({ path, before, after }) => [
    vscode.Uri.joinPath(vscode.Uri.file(target.root), path),
    before ? versionUri(target.root, before) : undefined,
    after ? versionUri(target.root, after) : undefined,
  ]);
  await vscode.commands.executeCommand("vscode.changes", plain(diff.title), resources);
};

export const showLog: Command = async ({ workspace }, subject) => {
  const run = await pickRun(workspace, subject, "show");
  if (!run) return;
  const { root, run: id, task } = run.target;
  const history = await workspace.project({ root }).history(id, task);
  // Where several entries name one log, the last tells how it went.
  const logs = new Map<string, Entry>();
  for (const entry of history) if (entry.log) logs.set(entry.log, entry);
  const name = task ? `Task ${task}` : run.view.title;
  const items = [
    { label: "$(history) History", description: plain(name), title: `History · ${name}`, log: undefined },
    ...[...logs].reverse().map(([log, entry]) => ({
      label: `$(${LOG_ICONS[entry.tone]}) ${plain(entry.text)}`,
      description: clockOf(entry.at),
      title: entry.text,
      log,
    })),
  ];
  const placeHolder = "Choose the history, or the output of an agent or a check";
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
  if (chosen) await showText(textUri({ root, run: id, task }, chosen.title, chosen.log));
};

export const showReport: Command = async ({ workspace }, subject) => {
  const run = await pickRun(workspace, subject, "report on");
  if (!run) return;
  const file = vscode.Uri.file((await workspace.project(run.target).report(run.target.run)).path);
  // The preview comes from a built-in extension, which can be turned off.
  const previews = vscode.extensions.getExtension("vscode.markdown-language-features") !== undefined;
  await vscode.commands.executeCommand(previews ? "markdown.showPreview" : "vscode.open", file);
};
