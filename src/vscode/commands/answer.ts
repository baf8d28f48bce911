import * as vscode from "vscode";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { isGatePageVisible, showGatePage } from "../gates/page.ts";
import { asksConsent, optionFacts, optionTitle, recommendedFirst } from "../gates/text.ts";
import { askText, notify } from "../messages.ts";
import { plain } from "../plain.ts";
import type { OpenGate, Workspace } from "../workspace.ts";
import type { Command } from "./context.ts";
import { subjectOf } from "./pick.ts";

/** `clicked` is the id of the option whose button was pressed, if one was. */
export const answer: Command = async ({ workspace, driver, announcer }, subject, clicked) => {
  const open = await pickGate(workspace, subject);
  if (!open) return;
  const { gate, target } = open;
  if (!vscode.workspace.isTrusted) {
    await showGatePage(open);
    notify("info", "Trust this folder to answer.", {
      title: "Manage Trust",
      command: "workbench.trust.manage",
    });
    return;
  }
  // Nobody should agree to what is out of sight: a notification outlives the page that it came
  // with, and a quick-pick would cover the page's first lines.
  if (asksConsent(gate) && !isGatePageVisible(open)) {
    await announcer.present(open);
    return;
  }
  let option = gate.options.find(({ id }) => id === clicked);
  if (!option) {
    if (gate.detail.trim() || gate.advice) await showGatePage(open);
    option = await pickOption(gate);
    if (!option) return;
  }
  const text = option.text ? await askText({ title: option.label, ...option.text }) : "";
  if (text === undefined) return;
  await driver.steer(target, { type: "answer", gate: gate.id, option: option.id, ...(text && { text }) });
};

async function pickGate(workspace: Workspace, subject: unknown): Promise<OpenGate | undefined> {
  const given = await subjectOf(workspace, subject);
  if (given) {
    const gate = given.view.gates.find(({ id }) => id === given.target.gate);
    if (!gate) notify("info", "That question is no longer open.");
    return gate && { ...given, gate };
  }
  const { gates } = workspace;
  if (gates.length === 0) notify("info", "Stepwell has no question for you.");
  if (gates.length <= 1) return gates[0];
  const items = gates.map((open) => ({
    label: plain(open.gate.question),
    description: plain(open.view.title),
    open,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose the question to answer" }))?.open;
}

async function pickOption(gate: GateView): Promise<GateOption | undefined> {
  const items = recommendedFirst(gate).map((option) => {
    const recommended = option.id === gate.recommended;
    const reason = gate.reason ? `Recommended: ${gate.reason}` : "Recommended";
    return {
      label: `$(${recommended ? "star-full" : "blank"}) ${plain(optionTitle(option))}`,
      description: recommended ? plain(reason) : undefined,
      detail: `$(blank) ${plain([option.detail, ...optionFacts(option)].join(" · "), 600)}`,
      option,
    };
  });
  const chosen = await vscode.window.showQuickPick(items, {
    title: plain(gate.question),
    placeHolder: gate.advice
      ? plain(`Advisor: ${gate.advice}`)
      : "Choose an answer, or press Escape to read first",
    // The user may scroll the gate's page before choosing.
    ignoreFocusOut: true,
  });
  return chosen?.option;
}
