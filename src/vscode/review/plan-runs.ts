// Which run a plan's file belongs to.
import path from "node:path";
import type * as vscode from "vscode";
import type { OpenRun, Workspace } from "../workspace.ts";

/** Newest first. A finished run's plan is just a file again. */
export function runsWithOpenPlans({ runs }: Workspace): OpenRun[] {
  return runs.filter(({ view }) => !["completed", "cancelled"].includes(view.mode) && view.tasks.length > 0);
}

export function runOfPlan(uri: vscode.Uri, runs: OpenRun[]): OpenRun | undefined {
  if (uri.scheme !== "file") return undefined;
  return runs.find(({ view }) => {
    const within = path.relative(view.plan, uri.fsPath).replaceAll(path.sep, "/");
    // A plan is given as its one file, as its folder, or as the plan.md beside its phases.
    const beside = path.basename(view.plan).toLowerCase() === "plan.md" ? "../" : "";
    const part = within.startsWith(beside) ? within.slice(beside.length) : "";
    return (
      within === "" || /^phases\/[^/]+\.md$/i.test(part) || /^(?:plan|tasks|prd)\.(?:md|json)$/i.test(within)
    );
  });
}
