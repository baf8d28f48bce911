import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf } from "../core/errors.ts";
import { oneLine, printable } from "../core/text.ts";
import { gateText } from "./gates/text.ts";
import { historyLine } from "./output.ts";
import { idOf, parseId, type Target } from "./target.ts";
import type { Workspace } from "./workspace.ts";

export const TEXT_SCHEME = "stepwell";
/** Plain text that wraps, so that no part of a command is out of sight. See package.json. */
const LANGUAGE = "stepwell-text";
const END_BYTES = 64 * 1024;

/** The text of a gate if the target names one, else of the named log, else the history. */
export function textUri(target: Target, title: string, log?: string): vscode.Uri {
  // A tab shows only what follows the last slash, so a look-alike takes its place.
  const name = oneLine(title, 60).replace(/[\\/]/g, "∕");
  return vscode.Uri.from({ scheme: TEXT_SCHEME, path: name, query: idOf(target, log) });
}

/** `atEnd` is for a log, whose end says how it went, and where it goes on. */
export async function showText(
  uri: vscode.Uri,
  viewColumn?: vscode.ViewColumn,
  atEnd = false,
): Promise<void> {
  let document = await vscode.workspace.openTextDocument(uri);
  if (document.languageId !== LANGUAGE) {
    document = await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  }
  const editor = await vscode.window.showTextDocument(document, { preview: true, viewColumn });
  if (atEnd) goToEnd(editor);
}

function goToEnd(editor: vscode.TextEditor): void {
  const { end } = editor.document.lineAt(editor.document.lineCount - 1).range;
  editor.selection = new vscode.Selection(end, end);
  editor.revealRange(editor.selection);
}

/** As in a terminal: a log scrolls on while the cursor is at its end and in sight. */
function followEnd({ document, contentChanges: [change] }: vscode.TextDocumentChangeEvent): void {
  if (document.uri.scheme !== TEXT_SCHEME || !change || !parseId(document.uri.query).part) return;
  const { line } = change.range.end;
  for (const editor of vscode.window.visibleTextEditors) {
    const { selection, visibleRanges } = editor;
    const watching =
      selection.isEmpty && selection.active.line >= line && (visibleRanges.at(-1)?.end.line ?? 0) >= line;
    if (editor.document === document && watching) goToEnd(editor);
  }
}

/** Texts that belong to no run, by their place here. */
const pages: string[] = [];

export function showPage(title: string, text: string): Promise<void> {
  return showText(textUri({ root: "", run: "" }, title, String(pages.push(text) - 1)));
}

/** Serves gates, histories and logs as read-only plain text that follows the run. */
export function serveTexts(workspace: Workspace): vscode.Disposable {
  const changes = new vscode.EventEmitter<vscode.Uri>();
  const read = async (uri: vscode.Uri): Promise<string> => {
    await workspace.ready;
    const { root, run, task, gate, part: log } = parseId(uri.query);
    if (!run) return pages[Number(log)] ?? `${t`This page is gone.`}\n`;
    const project = workspace.project({ root });
    if (gate) {
      const open = (await project.view(run)).gates.find(({ id }) => id === gate);
      return open ? gateText(open) : `${t`This question is no longer open.`}\n`;
    }
    if (log) return project.readLog(run, log);
    return `${(await project.history(run, task)).map((entry) => historyLine(entry)).join("\n")}\n`;
  };
  /** The end of each log in sight when it was last read. A log may hold megabytes, so only that is compared. */
  const ends = new WeakMap<vscode.TextDocument, string>();
  const hasChanged = async (document: vscode.TextDocument): Promise<boolean> => {
    const { root, run, gate, part: log } = parseId(document.uri.query);
    if (!run || gate || !log) return true;
    // A check announces nothing while it writes.
    if (workspace.view({ root, run })?.live) reloadVisible();
    const [last, end] = [ends.get(document), await workspace.project({ root }).readLog(run, log, END_BYTES)];
    ends.set(document, end);
    return end !== last;
  };
  // A history is long, so it is read again only while it is in sight, and less often than the tree.
  let timer: NodeJS.Timeout | undefined;
  const reloadVisible = (): void => {
    timer ??= setTimeout(async () => {
      timer = undefined;
      for (const { document } of vscode.window.visibleTextEditors) {
        // Reading it again is what shows an error.
        if (document.uri.scheme === TEXT_SCHEME && (await hasChanged(document).catch(() => true)))
          changes.fire(document.uri);
      }
    }, 1000);
  };
  return vscode.Disposable.from(
    changes,
    { dispose: () => clearTimeout(timer) },
    workspace.onDidChange(reloadVisible),
    vscode.workspace.onDidChangeTextDocument(followEnd),
    vscode.window.onDidChangeVisibleTextEditors(reloadVisible),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: (uri) => read(uri).catch(messageOf).then(printable),
    }),
  );
}
