import * as vscode from "vscode";
import { count } from "../core/text.ts";
import { plain } from "./plain.ts";
import { hasEnded, standingOf, summaryOf } from "./standing.ts";
import type { Workspace } from "./workspace.ts";

/** One item for all unfinished runs, hidden when there are none. */
export function showStatus(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Stepwell";
  const update = (): void => {
    const views = workspace.runs.map(({ view }) => view).filter((view) => !hasEnded(view));
    if (views.length === 0) {
      item.hide();
      return;
    }
    const gates = workspace.gates.length;
    const working = views.some((view) => standingOf(view) === "working");
    const done = views.reduce((sum, view) => sum + view.progress.done, 0);
    const total = views.reduce((sum, view) => sum + view.progress.total, 0);
    const text = `Stepwell ${done}/${total}${gates > 0 ? ` · ${count(gates, "question")}` : ""}`;
    item.text = `$(${gates > 0 ? "bell-dot" : working ? "sync~spin" : "debug-pause"}) ${text}`;
    item.accessibilityInformation = { label: text };
    item.tooltip = views.map((view) => `${plain(view.title, 60)}: ${summaryOf(view)}`).join("\n");
    item.backgroundColor = gates > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = gates > 0 ? "stepwell.answer" : "stepwell.runs.focus";
    item.show();
  };
  return vscode.Disposable.from(item, workspace.onDidChange(update));
}
