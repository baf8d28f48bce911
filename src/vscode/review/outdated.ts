// A diff shows fixed commits, so that comments keep their lines. This tells when its run has moved past them.
import { createHash } from "node:crypto";
import * as vscode from "vscode";
import type { RunView } from "../../core/views/types.ts";
import type { DiffScope } from "../../engine/api.ts";
import { versionsInTabs } from "../versions.ts";
import type { Workspace } from "../workspace.ts";
import type { Shown } from "./notes.ts";

/** Changes whenever a commit of that part of the run lands or is undone. */
export function landedIn({ tasks, tip }: RunView, { task, phase }: DiffScope): string {
  if (task === undefined && phase === undefined) return tip;
  const own = tasks.filter((each) => (task === undefined ? each.phase === phase : each.id === task));
  return createHash("sha1")
    .update(own.map(({ commit }) => commit).join(""))
    .digest("hex");
}

/** A file of the diff in front, if that diff is out of date. */
export function outdatedInFront(workspace: Workspace): Shown | undefined {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const [shown] = versionsInTabs(activeTab ? [activeTab] : []);
  const view = shown && workspace.view(shown);
  return view && landedIn(view, shown) !== shown.landed ? shown : undefined;
}
