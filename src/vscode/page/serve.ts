import * as vscode from "vscode";
import type { Context } from "../commands/context.ts";

export function serveRunPages(_context: Context): vscode.Disposable {
  return vscode.Disposable.from();
}
