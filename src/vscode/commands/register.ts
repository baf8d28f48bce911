import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import { showError } from "../messages.ts";
import { answer } from "./answer.ts";
import type { Command, Context } from "./context.ts";
import { tryExample } from "./example.ts";
import { clean, deliver, openResult } from "./finish.ts";
import { showDiff, showLog, showReport } from "./show.ts";
import { createConfig, runPlan } from "./start.ts";
import { amend, cancel, pause, resume, retry, skip, undo } from "./steer.ts";

/** These work in an untrusted folder, where `answer` only shows the question. */
const READING: Record<string, Command> = {
  answer,
  showLog,
  showOutput: async ({ output }) => output.show(),
  refresh: ({ workspace }) => workspace.refresh(),
};

/** The report is written to disk, and reading a commit can make git run what the repository's config names. */
const TRUSTING: Record<string, Command> = {
  runPlan,
  tryExample,
  createConfig,
  pause,
  resume,
  cancel,
  retry,
  skip,
  undo,
  amend,
  showDiff,
  showReport,
  openResult,
  deliver,
  clean,
};

export function registerCommands(context: Context): vscode.Disposable[] {
  return Object.entries({ ...READING, ...TRUSTING }).map(([name, command]) =>
    vscode.commands.registerCommand(`stepwell.${name}`, async (subject: unknown, extra: unknown) => {
      try {
        // Menus hide these commands, but a key binding or another extension can still call them.
        if (name in TRUSTING && !vscode.workspace.isTrusted) {
          throw new UserError("In an untrusted folder Stepwell only reads. Trust the folder to do this.");
        }
        await context.workspace.ready;
        await command(context, subject, extra);
      } catch (error) {
        showError(error, context.output);
      }
    }),
  );
}
