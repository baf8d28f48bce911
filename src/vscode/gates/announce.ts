import * as vscode from "vscode";
import { type Action, notify } from "../messages.ts";
import { plain } from "../plain.ts";
import { idOf } from "../target.ts";
import type { OpenGate, Workspace } from "../workspace.ts";
import { isGatePageVisible } from "./page.ts";
import { asksConsent, optionTitle, recommendedFirst } from "./text.ts";

/** Gates that open within this time of each other share a notification. */
const MERGE_MS = 700;
/** More than this do not fit a notification. */
const BUTTONS = 3;

/** Tells of each gate once. The tree, the badge and the status bar keep it until it is answered. */
export function announceGates(workspace: Workspace): vscode.Disposable {
  let announced = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const unannounced = (): OpenGate[] => workspace.gates.filter(({ target }) => !announced.has(idOf(target)));
  const flush = (): void => {
    timer = undefined;
    const [first, ...others] = unannounced();
    if (!first || !vscode.workspace.isTrusted) return;
    announced = new Set(workspace.gates.map(({ target }) => idOf(target)));
    if (others.length === 0) {
      announceGate(first);
    } else {
      const text = `Stepwell has ${others.length + 1} questions for you. The first: ${first.gate.question}`;
      notify("info", text, { title: "Answer…", command: "stepwell.answer" });
    }
  };
  const schedule = (): void => {
    if (unannounced().length > 0) timer ??= setTimeout(flush, MERGE_MS);
  };
  return vscode.Disposable.from(
    workspace.onDidChange(schedule),
    vscode.workspace.onDidGrantWorkspaceTrust(schedule),
    { dispose: () => clearTimeout(timer) },
  );
}

export function announceGate(open: OpenGate): void {
  const { question } = open.gate;
  const { title } = open.view;
  notify("info", question.includes(title) ? question : `${title}: ${question}`, ...buttonsFor(open));
}

function buttonsFor(open: OpenGate): Action[] {
  const button = (title: string, ...option: string[]): Action => ({
    title: plain(title, 40),
    command: "stepwell.answer",
    args: [idOf(open.target), ...option],
  });
  const visible = isGatePageVisible(open);
  if (asksConsent(open.gate) && !visible) return [button("Review…")];
  const options = recommendedFirst(open.gate).map((option) => button(optionTitle(option), option.id));
  if (visible && options.length <= BUTTONS) return options;
  return [...options.slice(0, BUTTONS - 1), button(options.length < BUTTONS ? "Details…" : "More…")];
}
