import * as vscode from "vscode";
import { messageOf } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import type { Output } from "../output.ts";
import { mayBePlan, type PlanReader } from "./reader.ts";

const PAUSE_MS = 300;

/** Lints the open plans whenever typing pauses. */
export function showPlanProblems(reader: PlanReader, output: Output): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("stepwell");
  let shown = new Map<string, vscode.Uri>();
  let timer: NodeJS.Timeout | undefined;
  let edits = 0;

  const lint = async (): Promise<void> => {
    const seen = edits;
    const found = new Map<string, [vscode.Uri, vscode.Diagnostic[]]>();
    for (const document of vscode.workspace.textDocuments.filter(mayBePlan)) {
      const own = document.uri.fsPath;
      const { files = [], problems = [] } =
        (!found.has(own) && (await reader.ask("problems", document))) || {};
      // These places no longer hold, and another round is on its way.
      if (seen !== edits) return;
      for (const file of files) found.set(file, [file === own ? document.uri : vscode.Uri.file(file), []]);
      for (const { file, line, from, to, message, severity } of problems) {
        const diagnostic = new vscode.Diagnostic(
          new vscode.Range(line - 1, from, line - 1, to),
          printable(message),
          vscode.DiagnosticSeverity[severity === "error" ? "Error" : "Warning"],
        );
        found.get(file)?.[1].push(Object.assign(diagnostic, { source: "Stepwell" }));
      }
    }
    for (const [file, uri] of shown) if (!found.has(file)) collection.delete(uri);
    for (const [uri, diagnostics] of found.values()) collection.set(uri, diagnostics);
    shown = new Map([...found].map(([file, [uri]]) => [file, uri]));
  };
  const later = (): void => {
    edits++;
    clearTimeout(timer);
    timer = setTimeout(() => lint().catch((error) => output.write(messageOf(error))), PAUSE_MS);
  };
  const touched = (document: vscode.TextDocument): void => {
    if (shown.has(document.uri.fsPath) || mayBePlan(document)) later();
  };
  // A plan's other files may change while they are not open.
  const parts = vscode.workspace.createFileSystemWatcher("**/{plan.md,phases/*.md}");
  later();
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    collection,
    parts,
    ...[parts.onDidCreate, parts.onDidChange, parts.onDidDelete].map((event) => event(later)),
    vscode.workspace.onDidOpenTextDocument(touched),
    vscode.workspace.onDidCloseTextDocument(touched),
    vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document)),
  );
}
