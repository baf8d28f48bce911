import * as vscode from "vscode";
import type { Driver } from "./driver.ts";
import { notify } from "./messages.ts";
import type { Repository } from "./repository.ts";
import { hasEnded, standingOf } from "./standing.ts";
import { idOf } from "./target.ts";
import type { Workspace } from "./workspace.ts";

/** Picks unfinished runs up when their folder opens, or when it becomes trusted. */
export function resumeOnOpening(workspace: Workspace, driver: Driver): vscode.Disposable {
  const pickUp = ({ project, runs }: Repository): void => {
    if (!vscode.workspace.isTrusted) return;
    for (const view of runs) {
      const target = { root: project.root, run: view.run };
      const standing = standingOf(view);
      if (standing === "paused") {
        const resume = { title: "Resume", command: "stepwell.resume", args: [idOf(target)] };
        notify("info", `“${view.title}” is paused. Resume it?`, resume);
      } else if (standing === "interrupted" || (driver.drove(target) && !hasEnded(view))) {
        // After a reload the live owner is this window's old host, about to go. Any other live owner
        // is left alone, or Ctrl+C in a terminal would only move the run here.
        void driver.drive(target);
      }
    }
  };
  return vscode.Disposable.from(
    workspace.onDidOpen(pickUp),
    workspace.onDidClose(({ project }) => driver.stop(project.root)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => workspace.repositories.forEach(pickUp)),
  );
}
