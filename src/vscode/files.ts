// What the editor knows of files that the disk does not: their errors and their unsaved edits.
import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../core/errors.ts";
import type { Diagnostic } from "../engine/api.ts";

/** The file's path from `place`, if it is that or lies under it. */
function within(place: string, file: vscode.Uri): string | undefined {
  const relative = path.relative(place, file.fsPath);
  const outside = file.scheme !== "file" || relative.split(path.sep)[0] === ".." || path.isAbsolute(relative);
  return outside ? undefined : relative.replaceAll(path.sep, "/");
}

export function errorsUnder(folder: string): Diagnostic[] {
  return vscode.languages.getDiagnostics().flatMap(([file, diagnostics]) => {
    const relative = within(folder, file);
    if (!relative) return [];
    return diagnostics
      .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error)
      .map(({ message }) => ({ path: relative, message }));
  });
}

/** The engine reads the disk, and the user means what they see. Each place is a file or a folder. */
export async function saveEdits(...places: string[]): Promise<void> {
  const edited = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && places.some((place) => within(place, uri) !== undefined),
  );
  await Promise.all(edited.map((document) => document.save()));
  // A save fails without an error, as when the file on disk is newer.
  const unsaved = edited.find(({ isDirty }) => isDirty);
  if (!unsaved) return;
  const name = path.basename(unsaved.fileName);
  throw new UserError(t`Your edits to ${name} could not be saved. Save or revert the file, then try again.`);
}

/** A plan's file, and the phases that may lie beside it. */
export function placesOfPlan(file: string): string[] {
  return [file, path.join(path.dirname(file), "phases")];
}
