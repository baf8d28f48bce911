import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { showText, TEXT_SCHEME, textUri } from "../documents.ts";
import { plain } from "../plain.ts";
import { idOf, parseId } from "../target.ts";
import type { OpenGate, Workspace } from "../workspace.ts";
import { optionTitle } from "./text.ts";

/** The gate's text, with the files that it is about beside it, where they can be edited. */
export async function showGatePage({ target, view, gate }: OpenGate): Promise<void> {
  const { files = [] } = gate;
  const what = gate.kind === "before-implementation" ? t`Approval` : t`Question`;
  await showText(
    textUri(target, `${what} · ${view.title}`),
    files.length > 0 ? vscode.ViewColumn.One : undefined,
  );
  // The tabs stand in the files' order, and the first is shown again so that it lies on top.
  for (const file of files.length > 1 ? [...files, ...files.slice(0, 1)] : files) {
    const options = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true, preview: files.length === 1 };
    // One that is gone, or is a folder, must not keep the question from being asked.
    await vscode.window.showTextDocument(vscode.Uri.file(file), options).then(undefined, () => {});
  }
}

export function isGatePageVisible({ target }: OpenGate): boolean {
  return vscode.window.visibleTextEditors.some(
    ({ document: { uri } }) => uri.scheme === TEXT_SCHEME && uri.query === idOf(target),
  );
}

/** Puts a gate's options above its page, and closes the page once the gate is answered, wherever that was. */
export function serveGatePages(workspace: Workspace): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  const provideCodeLenses = ({ uri }: vscode.TextDocument): vscode.CodeLens[] => {
    const open = workspace.gates.find(({ target }) => idOf(target) === uri.query);
    return (open?.gate.options ?? []).map(
      (option) =>
        new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), {
          title: `${option.id === open?.gate.recommended ? "$(star-full)\u00a0" : ""}${plain(optionTitle(option))}`,
          tooltip: plain(option.detail, 400),
          command: "stepwell.answer",
          arguments: [uri.query, option.id],
        }),
    );
  };
  let known = "";
  const followGates = (): void => {
    const open = workspace.gates.map(({ target }) => idOf(target));
    if (known === open.join()) return;
    known = open.join();
    changes.fire();
    const answered = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => {
        if (!(input instanceof vscode.TabInputText) || input.uri.scheme !== TEXT_SCHEME) return false;
        return parseId(input.uri.query).gate !== undefined && !open.includes(input.uri.query);
      });
    if (answered.length > 0) void vscode.window.tabGroups.close(answered, true);
  };
  return vscode.Disposable.from(
    changes,
    workspace.onDidChange(followGates),
    vscode.languages.registerCodeLensProvider(
      { scheme: TEXT_SCHEME },
      { onDidChangeCodeLenses: changes.event, provideCodeLenses },
    ),
  );
}
