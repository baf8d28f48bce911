import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { Place } from "../../webview/protocol.ts";
import type { Context } from "../commands/context.ts";
import { pickRun, subjectOf } from "../commands/pick.ts";
import { plain } from "../plain.ts";
import { idOf, parseId, type Target } from "../target.ts";
import type { OpenRun } from "../workspace.ts";
import { savedSchema } from "./messages.ts";
import { RunPage } from "./page.ts";

/** The window's run pages: at most one for each run. */
export class RunPages {
  private readonly pages = new Map<string, RunPage>();

  constructor(
    private readonly context: Context,
    private readonly viewType: string,
  ) {}

  async openRun(subject: unknown): Promise<void> {
    const run = await pickRun(this.context.workspace, subject, "show");
    if (run) this.show(run, { task: run.target.task, gate: run.target.gate });
  }

  async showTranscript(subject: unknown): Promise<void> {
    const { workspace } = this.context;
    const given = await subjectOf(workspace, subject);
    const step = typeof subject === "string" ? parseId(subject).part?.match(/^step (.+)/)?.[1] : undefined;
    if (given && (given.target.task || step))
      return this.show(given, { task: given.target.task, step, transcript: true });
    const runs = given ? [given] : workspace.runs;
    const working = runs.flatMap((run) =>
      run.view.current
        .filter(({ context }) => context !== undefined)
        .map(({ text, tasks: [task], step }) => ({ label: plain(text), run, task, step })),
    );
    const attempted = runs.flatMap((run) =>
      run.view.tasks
        .filter(({ id, attempts }) => attempts > 0 && !working.some((at) => at.run === run && at.task === id))
        .map(({ id, title }) => ({ label: plain(`${id} ${title}`), run, task: id, step: undefined })),
    );
    const items = [...working, ...attempted].map((item) => ({
      ...item,
      description: plain(item.run.view.title),
    }));
    if (items.length === 0) throw new UserError(t`No agent has worked on a task yet.`);
    const placeHolder = t`Choose the transcript to show`;
    const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
    if (chosen) this.show(chosen.run, { task: chosen.task, step: chosen.step, transcript: true });
  }

  /** A tab in the background is restored only when it is shown, by when its run may have a new one. */
  restore(panel: vscode.WebviewPanel, saved: unknown): void {
    const target = savedSchema.safeParse(saved).data?.target;
    if (target) this.pages.get(idOf(target))?.close();
    if (target) this.adopt(panel, target);
    else panel.dispose();
  }

  private show({ target: { root, run }, view }: OpenRun, place: Place): void {
    const page =
      this.pages.get(idOf({ root, run })) ??
      this.adopt(
        vscode.window.createWebviewPanel(this.viewType, plain(view.title, 60), vscode.ViewColumn.Active, {
          enableFindWidget: true,
        }),
        { root, run },
      );
    page.reveal(place);
  }

  private adopt(panel: vscode.WebviewPanel, target: Target): RunPage {
    const page = new RunPage(this.context, panel, target);
    this.pages.set(idOf(target), page);
    panel.onDidDispose(() => this.pages.get(idOf(target)) === page && this.pages.delete(idOf(target)));
    return page;
  }
}
