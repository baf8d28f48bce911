import type * as vscode from "vscode";
import { count } from "../core/text.ts";
import { type Action, notify } from "./messages.ts";
import { hasEnded } from "./standing.ts";
import { idOf } from "./target.ts";
import type { OpenRun, Workspace } from "./workspace.ts";

/** Tells of each run that ends while this window watches, with what can be done next. */
export function announceEndings(workspace: Workspace): vscode.Disposable {
  const unfinished = new Set<string>();
  return workspace.onDidChange(() => {
    for (const run of workspace.runs) {
      const id = idOf(run.target);
      if (hasEnded(run.view)) {
        if (unfinished.delete(id)) announce(run);
      } else if (run.view.mode !== "completed" && run.view.mode !== "cancelled") {
        // A finished run that is busy is being delivered, and delivery has a message of its own.
        unfinished.add(id);
      }
    }
  });
}

function announce({ target, view }: OpenRun): void {
  const action = (title: string, name: string): Action => ({
    title,
    command: `stepwell.${name}`,
    args: [idOf(target)],
  });
  const report = action("Show Report", "showReport");
  const diff = action("Show Diff", "showDiff");
  const tally = `${view.progress.done} of ${count(view.progress.total, "task")} done on ${view.branch}`;
  if (view.mode === "completed") {
    const caveats = view.caveats.map((caveat) => caveat.replace(/[^.!?]$/, "$&."));
    const text = [`“${view.title}” is complete: ${tally}.`, ...caveats].join(" ");
    notify(caveats.length > 0 ? "warning" : "info", text, action("Deliver…", "deliver"), diff, report);
  } else if (view.mode === "failed") {
    notify(
      "warning",
      `“${view.title}” stopped at a failure${view.progress.total > 0 ? `: ${tally}` : ""}.`,
      report,
      action("Resume", "resume"),
    );
  } else {
    const kept = view.progress.done > 0;
    notify(
      "info",
      `“${view.title}” was cancelled${kept ? `: ${tally}` : ""}.`,
      ...(kept ? [diff, report] : []),
    );
  }
}
