import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { placesOfPlan, saveEdits } from "../files.ts";
import { interview } from "../gates/interview.ts";
import { optionItem } from "../gates/items.ts";
import { isGatePageVisible, showGatePage } from "../gates/page.ts";
import { asksConsent, isIntake, recommendedFirst } from "../gates/text.ts";
import { askText, notify } from "../messages.ts";
import { plain } from "../plain.ts";
import type { OpenGate, Workspace } from "../workspace.ts";
import type { Command, Context } from "./context.ts";
import { subjectOf } from "./pick.ts";

/** Where a button was pressed that has all of its gate above it, and shows by itself what follows. */
export const IN_CHAT = "chat";

/** `clicked` is the id of the option whose button was pressed, if one was. */
export const answer: Command = async (context, subject, clicked, where) => {
  const open = await pickGate(context.workspace, subject);
  if (!open) return;
  const { gate, target } = open;
  if (!vscode.workspace.isTrusted) {
    await showGatePage(open);
    notify("info", t`Trust this folder to answer.`, {
      title: t`Manage Trust`,
      command: "workbench.trust.manage",
    });
    return;
  }
  let option = gate.options.find(({ id }) => id === clicked);
  if (option && where === IN_CHAT) {
    await answerGate(context, open, option.id);
    return;
  }
  // Nobody should agree to what is out of sight: a notification outlives the page that it came
  // with, and a quick-pick would cover the page's first lines.
  if (asksConsent(gate) && !isGatePageVisible(open)) return context.announcer.present(open);
  if (!option && isIntake(gate)) return interview(context, target);
  if (!option && (gate.detail.trim() || gate.advice)) await showGatePage(open);
  option ??= await pickOption(gate);
  if (!option || !(await answerGate(context, open, option.id))) return;
  if (isIntake(gate) || ["agents", "before-implementation"].includes(gate.kind))
    await interview(context, target);
};

/** Asks for the option's text, if it takes one. False if the user gave up there. */
export async function answerGate(
  { driver }: Context,
  { gate, target }: OpenGate,
  id: string,
): Promise<boolean> {
  const option = gate.options.find((each) => each.id === id);
  const text = option?.text ? await askText({ title: option.label, ...option.text }) : "";
  if (text === undefined) return false;
  if (id !== "cancel")
    await saveEdits(...(gate.files ?? []).flatMap(placesOfPlan), ...(gate.folder ? [gate.folder] : []));
  await driver.steer(target, { type: "answer", gate: gate.id, option: id, ...(text && { text }) });
  return true;
}

async function pickGate(workspace: Workspace, subject: unknown): Promise<OpenGate | undefined> {
  const given = await subjectOf(workspace, subject);
  if (given) {
    const gate = given.view.gates.find(({ id }) => id === given.target.gate);
    if (!gate) notify("info", t`That question is no longer open.`);
    return gate && { ...given, gate };
  }
  const { gates } = workspace;
  if (gates.length === 0) notify("info", t`Stepwell has no question for you.`);
  if (gates.length <= 1) return gates[0];
  const items = gates.map((open) => ({
    label: plain(open.gate.question),
    description: plain(open.view.title),
    open,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: t`Choose the question to answer` }))?.open;
}

async function pickOption(gate: GateView): Promise<GateOption | undefined> {
  const items = recommendedFirst(gate).map((option) => optionItem(gate, option));
  const chosen = await vscode.window.showQuickPick(items, {
    title: plain(gate.question),
    placeHolder: gate.advice
      ? plain(t`Advisor: ${gate.advice}`)
      : t`Choose an answer, or press Escape to read first`,
    // The user may scroll the gate's page before choosing.
    ignoreFocusOut: true,
  });
  return chosen?.option;
}
