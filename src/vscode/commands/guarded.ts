import * as vscode from "vscode";
import { showError } from "../messages.ts";
import { requireTrust } from "../trust.ts";
import type { Command, Context } from "./context.ts";

/** Registers each as `stepwell.<name>`. Only those that merely read work in an untrusted folder. */
export function registerGuarded(
  context: Context,
  { reading = {}, trusting = {} }: Partial<Record<"reading" | "trusting", Record<string, Command>>>,
): vscode.Disposable[] {
  return Object.entries({ ...reading, ...trusting }).map(([name, command]) =>
    vscode.commands.registerCommand(`stepwell.${name}`, async (subject: unknown, ...extra: unknown[]) => {
      try {
        // Menus hide these commands, but a key binding or another extension can still call them.
        if (name in trusting) requireTrust();
        await context.workspace.ready;
        await command(context, subject, ...extra);
      } catch (error) {
        showError(error, context.output);
      }
    }),
  );
}
