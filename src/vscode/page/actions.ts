import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import type { Action } from "../../webview/protocol.ts";
import { answerGate } from "../commands/answer.ts";
import type { Context } from "../commands/context.ts";
import { showText, textUri } from "../documents.ts";
import { interview } from "../gates/interview.ts";
import { showGatePage } from "../gates/page.ts";
import { idOf, type Target } from "../target.ts";
import { requireTrust } from "../trust.ts";
import type { OpenGate } from "../workspace.ts";

export async function act(context: Context, target: Target, action: Action): Promise<void> {
  switch (action.type) {
    case "command": {
      // The command itself refuses an untrusted folder.
      const subject = idOf({ ...target, task: action.task, gate: action.gate });
      return vscode.commands.executeCommand(`stepwell.${action.command}`, subject);
    }
    case "answer": {
      requireTrust();
      // The page shows all of a gate above its options, so even consent needs no other page.
      const open = await openGate(context, target, action.gate);
      const answered = await answerGate(context, open, action.option);
      // The interview handed the routes to this page, and leads on to the plan's approval.
      if (answered && open.gate.kind === "route") await interview(context, target);
      return;
    }
    case "open-gate":
      return showGatePage(await openGate(context, target, action.gate));
    case "open-log":
      return showText(textUri(target, action.title, action.log));
    case "manage-trust":
      return vscode.commands.executeCommand("workbench.trust.manage");
  }
}

async function openGate({ workspace }: Context, target: Target, id: string): Promise<OpenGate> {
  const view = await workspace.project(target).view(target.run);
  const gate = view.gates.find((each) => each.id === id);
  if (!gate) throw new UserError(t`That question is no longer open.`);
  return { target: { ...target, gate: id }, view, gate };
}
