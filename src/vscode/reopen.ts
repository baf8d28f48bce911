import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Driver } from "./driver.ts";
import { notify } from "./messages.ts";
import type { Repository } from "./repository.ts";
import { hasEnded, standingOf } from "./standing.ts";
import { idOf } from "./target.ts";
import type { OpenRun, Workspace } from "./workspace.ts";

/** Picks unfinished runs up when their folder opens, or when it becomes trusted. */
export function resumeOnOpening(workspace: Workspace, driver: Driver): vscode.Disposable {
  const pickUp = ({ project }: Repository): void => {
    if (!vscode.workspace.isTrusted) return;
    const runs = workspace.runs.filter(({ target }) => target.root === project.root);
    offerResuming(runs.filter(({ view }) => standingOf(view) === "paused"));
    for (const { target, view } of runs) {
      const standing = standingOf(view);
      // After a reload the live owner is this window's old host, about to go. Any other live owner
      // is left alone, or Ctrl+C in a terminal would only move the run here.
      const ours = driver.drove(target) && !hasEnded(view) && standing !== "paused";
      if (ours || standing === "interrupted") void driver.drive(target);
    }
  };
  return vscode.Disposable.from(
    workspace.onDidOpen(pickUp),
    workspace.onDidClose(({ project }) => driver.stop(project.root)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => workspace.repositories.forEach(pickUp)),
  );
}

function offerResuming([paused, ...others]: OpenRun[]): void {
  if (!paused) return;
  const command = "stepwell.resume";
  if (others.length > 0)
    notify("info", t`${others.length + 1} runs are paused.`, { title: t`Resume…`, command });
  else {
    const resume = { title: t`Resume`, command, args: [idOf(paused.target)] };
    notify("info", t`“${paused.view.title}” is paused. Resume it?`, resume);
  }
}
