import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Command } from "./context.ts";

const SETTLE_MS = 700;

export const openWalkthrough: Command = async ({ extension }) => {
  const open = () =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${extension.extension.id}#start`);
  await open();
  // The editor reads extensions' walkthroughs only now, and on its first day shows its own in the meantime.
  await sleep(SETTLE_MS);
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (!tab?.input && !tab?.label.includes("Stepwell")) await open();
};
