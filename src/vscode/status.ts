import * as vscode from "vscode";
import { hasEnded } from "./standing.ts";
import { statusLook } from "./status-look.ts";
import { idOf } from "./target.ts";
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
    const { icon, text, tone, tooltip } = statusLook(views);
    item.text = `$(${icon}) ${text}`;
    item.accessibilityInformation = { label: text };
    item.tooltip = new vscode.MarkdownString(tooltip);
    item.backgroundColor = tone && new vscode.ThemeColor(`statusBarItem.${tone}Background`);
    item.command = clickOn(workspace);
    item.show();
  };
  return vscode.Disposable.from(item, workspace.onDidChange(update));
}

function clickOn({ gates }: Workspace): string | vscode.Command {
  const inChat = gates.find(({ view, gate }) => view.mode === "awaiting_clear" && gate.folder);
  if (inChat)
    return { title: "Open a new chat", command: "stepwell.takeOverInChat", arguments: [idOf(inChat.target)] };
  return gates.length > 0 ? "stepwell.answer" : "stepwell.runs.focus";
}
