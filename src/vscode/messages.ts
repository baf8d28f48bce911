import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { messageOf, UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import type { Output } from "./output.ts";
import { plain } from "./plain.ts";

export interface Action {
  title: string;
  command: string;
  args?: unknown[];
}

const MESSAGE_LENGTH = 900;

/** Gates that open, or runs that end, within this time of each other share a notification. */
export const MERGE_MS = 700;

/** Shows a notification and runs the action that is clicked. Nothing waits for it: it may never be. */
export function notify(tone: "info" | "warning" | "error", text: string, ...actions: Action[]): void {
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = { info: showInformationMessage, warning: showWarningMessage, error: showErrorMessage }[tone];
  void show(plain(text, MESSAGE_LENGTH), ...actions).then(
    (chosen) => chosen && vscode.commands.executeCommand(chosen.command, ...(chosen.args ?? [])),
  );
}

/** One message for a failure. What a notification cannot hold, it leaves in the output channel. */
export function showError(error: unknown, output: Output): void {
  const message = messageOf(error);
  const details = { title: t`Show Details`, command: "stepwell.showOutput" };
  if (error instanceof UserError) {
    output.write(message, "warn");
    const fits = message.length <= MESSAGE_LENGTH && !message.includes("\n");
    notify("error", message, ...(fits ? [] : [details]));
  } else {
    output.write((error instanceof Error && error.stack) || message, "error");
    notify("error", t`Stepwell met an unexpected error: ${message}`, details);
  }
}

/** Shows all of `detail`, line for line: a dialog renders no markup there. */
export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  const options = { modal: true, detail: printable(detail) };
  return (await vscode.window.showWarningMessage(plain(question), options, button)) === button;
}

/** Resolves to undefined when dismissed, and to "" when an optional text is left out. */
export async function askText(box: {
  title: string;
  prompt: string;
  required: boolean;
  value?: string;
}): Promise<string | undefined> {
  const text = await vscode.window.showInputBox({
    title: plain(box.title),
    prompt: plain(box.prompt, 400),
    value: box.value,
    placeHolder: box.required ? undefined : t`Optional`,
    ignoreFocusOut: true,
    validateInput: (value) => (box.required && !value.trim() ? t`This needs some text.` : undefined),
  });
  return text?.trim();
}

export function withProgress<Result>(title: string, work: () => Promise<Result>): Thenable<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: plain(title) }, work);
}
