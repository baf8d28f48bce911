import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { localFolders } from "../workspace.ts";
import { findPlans, namesOf } from "./find.ts";

interface PlanItem extends vscode.QuickPickItem {
  /** Absent from the item that browses. */
  file?: vscode.Uri;
}

/** Offers the active file and the files whose names suggest a plan, nearest the top first. */
export async function pickPlan(title: string): Promise<vscode.Uri | undefined> {
  const chosen = await vscode.window.showQuickPick(planItems(), {
    title,
    placeHolder: t`Choose a plan or a Markdown checklist`,
    matchOnDescription: true,
  });
  if (!chosen || chosen.file) return chosen?.file;
  const [plans, all] = [t`Plans`, t`All files`];
  const files = await vscode.window.showOpenDialog({
    title,
    openLabel: title,
    defaultUri: localFolders()[0]?.uri,
    filters: { [plans]: ["md", "markdown", "json"], [all]: ["*"] },
  });
  return files?.[0];
}

async function planItems(): Promise<PlanItem[]> {
  const document = vscode.window.activeTextEditor?.document;
  const active = document?.languageId === "markdown" && document.uri.scheme === "file" ? [document.uri] : [];
  const files = new Map([...active, ...(await findPlans())].map((file) => [file.fsPath, file]));
  return [
    ...[...files.values()].map((file, index) => {
      const { name, folder } = namesOf(file);
      const notes = [folder, index < active.length && t`active file`];
      return { label: `$(checklist) ${name}`, description: notes.filter(Boolean).join(" · "), file };
    }),
    { label: `$(folder-opened) ${t`Browse…`}`, alwaysShow: true },
  ];
}
