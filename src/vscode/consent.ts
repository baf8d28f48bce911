import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { showPage } from "./documents.ts";
import { confirm } from "./messages.ts";
import { plain } from "./plain.ts";

const DIALOG_LENGTH = 900;
const DIALOG_LINES = 20;

/** Asks for agreement to a text of any length, none of which may be cut off. */
export async function confirmInFull(question: string, text: string, button: string): Promise<boolean> {
  if (text.length <= DIALOG_LENGTH && text.split("\n").length <= DIALOG_LINES)
    return confirm(question, text, button);
  // A dialog cannot be scrolled everywhere, and would keep the page from being scrolled.
  await showPage(t`To confirm`, `${question}\n\n${text}`);
  return (await vscode.window.showWarningMessage(plain(question), button, t`Refuse`)) === button;
}
