import * as vscode from "vscode";
import type { Command } from "./context.ts";
import { pickProject } from "./pick.ts";

export const createConfig: Command = async ({ workspace }) => {
  const created = await (await pickProject(workspace))?.init();
  if (created) await vscode.window.showTextDocument(vscode.Uri.file(created.path));
};
