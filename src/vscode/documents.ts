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

/** The text of a gate if the target names one, else of the named log, else the history. */
export function textUri(target: Target, title: string, log?: string): vscode.Uri {
  // A tab shows only what follows the last slash, so a look-alike takes its place.
  const name = oneLine(title, 60).replace(/[\\/]/g, "∕");
  return vscode.Uri.from({ scheme: TEXT_SCHEME, path: name, query: idOf(target, log) });
}

export async function showText(uri: vscode.Uri, viewColumn?: vscode.ViewColumn): Promise<void> {
  let document = await vscode.workspace.openTextDocument(uri);
  if (document.languageId !== LANGUAGE) {
    document = await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  }
  await vscode.window.showTextDocument(document, { preview: true, viewColumn });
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
    if (!run) return pages[Number(log)] ?? "This page is gone.\n";
    const project = workspace.project({ root });
    if (gate) {
      const open = (await project.view(run)).gates.find(({ id }) => id === gate);
      return open ? gateText(open) : "This question is no longer open.\n";
    }
    if (log) return project.readLog(run, log);
    return `${(await project.history(run, task)).map((entry) => historyLine(entry)).join("\n")}\n`;
  };
  // A history is long, so it is read again only while it is in sight, and less often than the tree.
  let timer: NodeJS.Timeout | undefined;
  const reloadVisible = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      for (const { document } of vscode.window.visibleTextEditors) {
        if (document.uri.scheme === TEXT_SCHEME) changes.fire(document.uri);
      }
    }, 1000);
  };
  return vscode.Disposable.from(
    changes,
    { dispose: () => clearTimeout(timer) },
    workspace.onDidChange(reloadVisible),
    vscode.window.onDidChangeVisibleTextEditors(reloadVisible),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: (uri) => read(uri).catch(messageOf).then(printable),
    }),
  );
}
