import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Entry } from "../../core/views/types.ts";
import { showText, textUri } from "../documents.ts";
import { clockOf } from "../output.ts";
import { plain } from "../plain.ts";
import { logOf } from "../review/parts.ts";
import { parseId } from "../target.ts";
import type { Command } from "./context.ts";
import { pickRun } from "./pick.ts";

/** The editor takes seconds to draw the preview of a longer report. */
const LONGEST_PREVIEW = 250_000;

const LOG_ICONS: Record<Entry["tone"], string> = {
  info: "output",
  good: "output",
  warning: "warning",
  bad: "error",
};

export const showLog: Command = async ({ workspace }, subject) => {
  const run = await pickRun(workspace, subject, "show");
  if (!run) return;
  const { view } = run;
  const { root, run: id, task } = run.target;
  const history = await workspace.project({ root }).history(id, task);
  // Where several entries name one log, the last tells how it went.
  const logs = new Map<string, { icon: string; title: string; at: number }>();
  for (const { log, tone, text, at } of history)
    if (log) logs.set(log, { icon: LOG_ICONS[tone], title: text, at });
  for (const { step, text, since, tasks, context } of view.current) {
    const byAgent = context !== undefined;
    if (byAgent && (!task || tasks.includes(task)))
      logs.set(step, { icon: "sync~spin", title: text, at: since });
  }
  const open = (title: string, log?: string): Promise<void> =>
    showText(textUri({ root, run: id, task }, title, log), undefined, log !== undefined);
  const named = logOf(typeof subject === "string" ? parseId(subject).part : undefined);
  if (named) {
    const check = view.tasks.find((each) => each.id === task)?.checks.find(({ log }) => log === named);
    return open(check?.command ?? logs.get(named)?.title ?? named, named);
  }
  const name = task ? t`Task ${task}` : view.title;
  const items = [
    {
      label: `$(history) ${t`History`}`,
      description: plain(name),
      title: t`History · ${name}`,
      log: undefined,
    },
    ...[...logs].reverse().map(([log, { icon, title, at }]) => ({
      label: `$(${icon}) ${plain(title)}`,
      description: clockOf(at),
      title,
      log,
    })),
  ];
  const placeHolder = t`Choose the history, or the output of an agent or a check`;
  const chosen = items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { placeHolder });
  if (chosen) await open(chosen.title, chosen.log);
};

export const showReport: Command = async ({ workspace }, subject) => {
  const run = await pickRun(workspace, subject, "report on");
  if (!run) return;
  const { path, markdown } = await workspace.project(run.target).report(run.target.run);
  // The preview comes from a built-in extension, which can be turned off.
  const previews = vscode.extensions.getExtension("vscode.markdown-language-features") !== undefined;
  const command = previews && markdown.length <= LONGEST_PREVIEW ? "markdown.showPreview" : "vscode.open";
  await vscode.commands.executeCommand(command, vscode.Uri.file(path));
};
