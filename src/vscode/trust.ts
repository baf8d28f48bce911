import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../core/errors.ts";

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted)
    throw new UserError(t`In an untrusted folder Stepwell only reads. Trust the folder to do this.`);
}
