import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../core/errors.ts";
import type { Context } from "../commands/context.ts";
import { registerGuarded } from "../commands/guarded.ts";
import { shownAt } from "../versions.ts";
import { commentCommands } from "./commands.ts";
import { showLatestDiff } from "./diff.ts";
import { Drafts } from "./drafts.ts";
import { outdatedInFront } from "./outdated.ts";
import { Placer } from "./placing.ts";
import { runOfPlan, runsWithOpenPlans } from "./plan-runs.ts";
import { openCheckTerminal } from "./terminal.ts";
import { Threads } from "./threads.ts";

/** A diff opens its files one by one. */
const SETTLE_MS = 30;

/** Findings and the user's comments, as threads on a run's diffs and on its plan. */
export function serveReview(context: Context): vscode.Disposable {
  const { extension, workspace, output } = context;
  const controller = vscode.comments.createCommentController("stepwell", "Stepwell");
  controller.options = { prompt: t`Add a comment…`, placeHolder: t`Say what should change` };
  const drafts = new Drafts(vscode.Uri.joinPath(extension.globalStorageUri, "comments").fsPath);
  const threads = new Threads(controller, vscode.Uri.joinPath(extension.extensionUri, "media", "icon.png"));
  const placer = new Placer(workspace);
  const report = (error: unknown): void => output.write(messageOf(error));

  let plans: string | undefined;
  const flags = new Map<string, boolean>();
  const setFlag = async (name: string, value: boolean): Promise<void> => {
    if (flags.get(name) === value) return;
    flags.set(name, value);
    await vscode.commands.executeCommand("setContext", `stepwell.${name}`, value);
  };
  const draw = async (): Promise<void> => {
    if (!vscode.workspace.isTrusted) return;
    const open = runsWithOpenPlans(workspace);
    const now = JSON.stringify(open.map(({ view }) => view.plan));
    // Only setting it makes the editor ask again about the files that are open already.
    if (plans !== now)
      controller.commentingRangeProvider = {
        provideCommentingRanges: ({ uri, lineCount }) =>
          shownAt(uri) || runOfPlan(uri, open) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
      };
    plans = now;
    const placed = await placer.place(drafts.all);
    threads.show(placed);
    const unsent = placed.some(({ note }) => note.draft);
    await setFlag("hasUnsentComments", unsent);
    await setFlag("diffIsOutdated", !!outdatedInFront(workspace));
  };
  let drawing = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const start = (): Promise<void> => {
    timer = undefined;
    return draw().catch(report);
  };
  const later = (): void => {
    timer ??= setTimeout(() => (drawing = drawing.then(start)), SETTLE_MS);
  };
  const touched = ({ uri }: vscode.TextDocument): void => {
    if (shownAt(uri) || drafts.all.some(({ on }) => on === uri.fsPath)) later();
  };

  drafts.read().catch(report);
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    controller,
    drafts,
    drafts.onDidChange(later),
    workspace.onDidChange(later),
    vscode.workspace.onDidGrantWorkspaceTrust(later),
    vscode.workspace.onDidOpenTextDocument(touched),
    vscode.window.tabGroups.onDidChangeTabs(later),
    vscode.window.tabGroups.onDidChangeTabGroups(later),
    vscode.workspace.onDidSaveTextDocument(touched),
    // Another window on the same project shares the drafts.
    vscode.window.onDidChangeWindowState(({ focused }) => focused && drafts.read().catch(report)),
    ...registerGuarded(context, {
      trusting: { ...commentCommands(drafts, threads), openCheckTerminal, showLatestDiff },
    }),
  );
}
