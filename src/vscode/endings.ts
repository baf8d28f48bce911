import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { RunView } from "../core/views/types.ts";
import { type Action, MERGE_MS, notify } from "./messages.ts";
import { hasEnded } from "./standing.ts";
import { idOf } from "./target.ts";
import { sentences } from "./words.ts";
import type { OpenRun, Workspace } from "./workspace.ts";

/** Tells of each run that ends while this window watches, with what can be done next. */
export function announceEndings(workspace: Workspace): vscode.Disposable {
  const unfinished = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const flush = (): void => {
    timer = undefined;
    const ended = workspace.runs.filter(
      ({ target, view }) => hasEnded(view) && unfinished.delete(idOf(target)),
    );
    const [first, ...others] = ended;
    if (!first) return;
    const worrying = ended.some(
      ({ view }) => view.mode === "failed" || (view.mode === "completed" && view.caveats.length > 0),
    );
    const tone = worrying ? "warning" : "info";
    if (others.length > 0) {
      const text = sentences(endingOf(first.view), ...others.map(({ view }) => endingOf(view)));
      notify(tone, text, { title: t`Show Runs`, command: "stepwell.runs.focus" });
    } else {
      const caveats = first.view.mode === "completed" ? first.view.caveats : [];
      notify(tone, sentences(endingOf(first.view), ...caveats.map(withFullStop)), ...actionsFor(first));
    }
  };
  const follow = (): void => {
    for (const { target, view } of workspace.runs) {
      if (hasEnded(view)) {
        if (unfinished.has(idOf(target))) timer ??= setTimeout(flush, MERGE_MS);
      } else if (view.mode !== "completed" && view.mode !== "cancelled") {
        // A finished run that is busy is being delivered, and delivery has a message of its own.
        unfinished.add(idOf(target));
      }
    }
  };
  return vscode.Disposable.from(workspace.onDidChange(follow), { dispose: () => clearTimeout(timer) });
}

/** A caveat is in its run's language, which need not be the editor's. */
function withFullStop(caveat: string): string {
  return caveat.replace(/[^.!?。]$/, (last) => last + (/[\p{sc=Han}）]/u.test(last) ? "。" : "."));
}

function endingOf({ mode, title, branch, progress: { done, total } }: RunView): string {
  if (mode === "completed") return t`“${title}” is complete, with ${done} of ${total} done on ${branch}.`;
  if (mode === "failed")
    return total > 0
      ? t`“${title}” stopped at a failure, with ${done} of ${total} done on ${branch}.`
      : t`“${title}” stopped at a failure.`;
  return done > 0
    ? t`“${title}” was cancelled, with ${done} of ${total} done on ${branch}.`
    : t`“${title}” was cancelled.`;
}

function actionsFor({ target, view }: OpenRun): Action[] {
  const action = (title: string, name: string): Action => ({
    title,
    command: `stepwell.${name}`,
    args: [idOf(target)],
  });
  if (!vscode.workspace.isTrusted) return [action(t`Open Run Page`, "openRun")];
  const report = action(t`Show Report`, "showReport");
  const diff = action(t`Show Diff`, "showDiff");
  if (view.mode === "completed") return [action(t`Deliver…`, "deliver"), diff, report];
  if (view.mode === "failed") return [report, action(t`Resume`, "resume")];
  return view.progress.done > 0 ? [diff, report] : [];
}
