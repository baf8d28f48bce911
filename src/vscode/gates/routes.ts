import * as vscode from "vscode";
import { plain } from "../plain.ts";
import { idOf } from "../target.ts";
import type { OpenGate, Workspace } from "../workspace.ts";
import { routesHtml } from "./routes-html.ts";

/** Sets a gate's routes side by side, adds the advisor's words when they come, and closes once it is answered. */
export function showRoutes(workspace: Workspace, { target, view }: OpenGate): void {
  const panel = vscode.window.createWebviewPanel(
    "stepwell.routes",
    plain(`Routes · ${view.title}`, 60),
    vscode.ViewColumn.Active,
    { enableCommandUris: ["stepwell.answer"], localResourceRoots: [] },
  );
  const draw = (): void => {
    const open = workspace.gatesOf(target).find(({ gate }) => gate.id === target.gate);
    if (open) panel.webview.html = routesHtml(open.gate, idOf(target));
    else panel.dispose();
  };
  const listener = workspace.onDidChange(draw);
  panel.onDidDispose(() => listener.dispose());
  draw();
}
