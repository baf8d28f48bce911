import { isDeepStrictEqual } from "node:util";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { hasEnded, standingOf } from "./standing.ts";
import { statusLook, statusTooltip } from "./status-look.ts";
import { idOf } from "./target.ts";
import type { OpenGate, OpenRun, Workspace } from "./workspace.ts";

/** A taller tooltip would leave the screen. */
const MOST_RUNS = 4;
const LINKED = ["stepwell.openRun", "stepwell.pause", "stepwell.resume"];

/** One item for all unfinished runs, hidden when there are none. */
export function showStatus(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Stepwell";
  let shown: unknown;
  const update = (): void => {
    const runs = workspace.runs.filter(({ view }) => !hasEnded(view));
    const now = runs.length > 0 && {
      ...statusLook(runs.map(({ view }) => view)),
      markdown: runs.slice(0, MOST_RUNS).map(describe).join("\n\n---\n\n"),
      command: clickOn(runs, workspace.gates),
    };
    // Setting it again would close its tooltip.
    if (isDeepStrictEqual(now, shown)) return;
    shown = now;
    if (!now) return item.hide();
    item.text = `$(${now.icon}) ${now.text}`;
    item.accessibilityInformation = { label: now.text };
    item.tooltip = Object.assign(new vscode.MarkdownString(now.markdown), {
      isTrusted: { enabledCommands: LINKED },
    });
    item.backgroundColor = now.tone && new vscode.ThemeColor(`statusBarItem.${now.tone}Background`);
    item.command = now.command;
    item.show();
  };
  return vscode.Disposable.from(
    item,
    workspace.onDidChange(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
  );
}

function describe({ target, view }: OpenRun): string {
  // A parenthesis in a folder's name would end the link.
  const query = encodeURIComponent(JSON.stringify([idOf(target)]))
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
  const link = (title: string, name: string): string =>
    `[${title}](command:stepwell.${name}?${query} "${title}")`;
  const stopped = ["paused", "interrupted"].includes(standingOf(view));
  const steering = stopped ? link(t`Resume`, "resume") : link(t`Pause`, "pause");
  const links = [link(t`Open Run Page`, "openRun"), ...(vscode.workspace.isTrusted ? [steering] : [])];
  return `${statusTooltip(view)}\n\n${links.join(" · ")}`;
}

function clickOn([only, ...others]: OpenRun[], gates: OpenGate[]): string | vscode.Command {
  const inChat = gates.find(({ view, gate }) => view.mode === "awaiting_clear" && gate.folder);
  if (inChat)
    return { title: t`Open Chat`, command: "stepwell.takeOverInChat", arguments: [idOf(inChat.target)] };
  if (gates.length > 0) return "stepwell.answer";
  if (!only || others.length > 0) return "stepwell.runs.focus";
  return { title: t`Open Run Page`, command: "stepwell.openRun", arguments: [idOf(only.target)] };
}
