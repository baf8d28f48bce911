import { setImmediate as nextTurn } from "node:timers/promises";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../../core/errors.ts";
import type { RunView } from "../../core/views/types.ts";
import type { FromPage, Model, Place, ToPage } from "../../webview/protocol.ts";
import type { Context } from "../commands/context.ts";
import { showError } from "../messages.ts";
import { plain } from "../plain.ts";
import type { Target } from "../target.ts";
import { act } from "./actions.ts";
import { pageHtml } from "./html.ts";
import { messageSchema } from "./messages.ts";
import { modelOf } from "./model.ts";
import { Patcher } from "./patches.ts";
import { readTranscript } from "./transcript.ts";

/** A log grows with no change to the run, so one that is being written is read again this often. */
const TRANSCRIPT_MS = 500;

/** One panel, kept in step with its run while it is in sight. */
export class RunPage {
  /** Set while the page listens. The editor throws a hidden page away, and it starts afresh. */
  private patcher: Patcher | undefined;
  private place: Place | undefined;
  private watched: { task?: string; log?: string } = {};
  private seen: RunView | undefined;
  /** The log that the page has, if nothing writes to it. A packed one is costly to read again. */
  private finishedLog: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private working: Promise<void> = Promise.resolve();
  private queued = false;

  constructor(
    private readonly context: Context,
    private readonly panel: vscode.WebviewPanel,
    private readonly target: Target,
  ) {
    const { extension, workspace } = context;
    const folder = vscode.Uri.joinPath(extension.extensionUri, "dist", "page");
    const listeners = vscode.Disposable.from(
      panel.webview.onDidReceiveMessage((message) => this.receive(message)),
      panel.onDidChangeViewState(() => (panel.visible ? this.wake() : this.fallSilent())),
      workspace.onDidChange(() => workspace.view(target) === this.seen || this.refresh()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.fallSilent();
    });
    panel.iconPath = vscode.Uri.joinPath(extension.extensionUri, "media", "icon.png");
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    panel.webview.html = pageHtml(panel.webview, folder);
  }

  reveal(place: Place): void {
    this.place = place;
    this.panel.reveal();
    this.refresh();
  }

  close(): void {
    this.panel.dispose();
  }

  private startAfresh(): void {
    this.patcher = new Patcher();
    this.finishedLog = undefined;
  }

  /** A page that outlived being hidden does not load again, and so has to be asked whether it listens. */
  private wake(): void {
    if (!this.patcher) void this.panel.webview.postMessage({ type: "wake" } satisfies ToPage);
  }

  private fallSilent(): void {
    this.patcher = undefined;
    clearTimeout(this.timer);
  }

  private receive(raw: unknown): void {
    const { output } = this.context;
    const { data, error } = messageSchema.safeParse(raw);
    if (data) this.handle(data).catch((failure) => showError(failure, output));
    else output.write(t`The run page sent a message that was ignored: ${error.message}`);
  }

  private async handle(message: FromPage): Promise<void> {
    if (message.type === "ready") {
      if (!this.panel.visible) return;
      this.startAfresh();
      this.post({
        type: "start",
        target: this.target,
        language: vscode.env.language,
        bundle: vscode.l10n.bundle,
      });
    } else if (message.type === "watch") this.watched = message;
    else return act(this.context, this.target, message);
    this.refresh();
  }

  /** Reads go in turn, so an old picture never replaces a newer one. */
  private enqueue(read: (patcher: Patcher) => Promise<void>): void {
    this.working = this.working
      .then(() => this.patcher && read(this.patcher))
      .catch((error) => {
        this.post({ type: "problem", text: messageOf(error) });
        // The page has dropped what it had.
        if (this.patcher) this.startAfresh();
      });
  }

  private refresh(): void {
    if (this.queued || !this.patcher) return;
    this.queued = true;
    this.working = this.working.then(async () => {
      // The tree is drawn in the turn that announces a change, and the two together would be a long one.
      await nextTurn();
      this.queued = false;
    });
    this.enqueue((patcher) => this.sendRun(patcher));
  }

  private async sendRun(patcher: Patcher): Promise<void> {
    const { workspace } = this.context;
    await workspace.ready;
    this.seen = workspace.view(this.target);
    const detail = await workspace.project(this.target).detail(this.target.run);
    await this.send(patcher, modelOf(detail, this.watched.task, vscode.workspace.isTrusted));
    if (patcher !== this.patcher) return;
    this.panel.title = plain(detail.view.title, 60);
    if (this.place) this.post({ type: "reveal", place: this.place });
    this.place = undefined;
    await this.sendTranscript(patcher, detail.view);
  }

  private async sendTranscript(patcher: Patcher, view: RunView): Promise<void> {
    clearTimeout(this.timer);
    const { log } = this.watched;
    const project = this.context.workspace.project(this.target);
    const growing = view.current.some(({ step }) => step === log);
    if (log && log === this.finishedLog && !growing) return;
    await this.send(patcher, { transcript: log ? await readTranscript(project, view.run, log) : null });
    if (patcher !== this.patcher) return;
    this.finishedLog = growing ? undefined : log;
    if (growing)
      this.timer = setTimeout(
        () => this.enqueue((current) => this.sendTranscript(current, view)),
        TRANSCRIPT_MS,
      );
  }

  /** A piece in each turn, since the host serves other extensions too. It stops if the page goes meanwhile. */
  private async send(patcher: Patcher, model: Partial<Model>): Promise<void> {
    let changed = false;
    await nextTurn();
    for (const patch of patcher.patches(model)) {
      if (patcher !== this.patcher) return;
      if (patch) this.post({ type: "patch", patch });
      changed ||= patch !== undefined;
      await nextTurn();
    }
    if (changed && patcher === this.patcher) this.post({ type: "draw" });
  }

  private post(message: ToPage): void {
    if (this.patcher) void this.panel.webview.postMessage(message);
  }
}
