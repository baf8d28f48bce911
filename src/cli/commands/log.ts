import { t } from "@vscode/l10n";
import { messageOf } from "../../core/errors.ts";
import type { Entry } from "../../core/views/types.ts";
import { type Context, currentProject } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { color, print, printJson } from "../output.ts";
import { historyLines } from "../render/entry.ts";
import { block, cut, paragraphs } from "../render/layout.ts";

const LATEST_LOGS = 2;
const TAIL_LINES = 20;

function tail(text: string): string {
  const lines = text.trimEnd().split("\n");
  const hidden = lines.length - TAIL_LINES;
  return hidden > 0
    ? [t`… ${hidden} more above; --full prints all`, ...lines.slice(hidden)].join("\n")
    : text;
}

function logNames(entries: readonly Entry[]): string[] {
  return [...new Set(entries.flatMap((entry) => entry.log ?? []))];
}

/** The last failure is what a reader most often came for, even when later logs have buried it. */
function latestLogNames(entries: readonly Entry[]): string[] {
  const failure = entries.findLast(
    (entry) => entry.log && (entry.tone === "warning" || entry.tone === "bad"),
  );
  return logNames(entries).filter(
    (name, index, all) => name === failure?.log || index >= all.length - LATEST_LOGS,
  );
}

export async function log(context: Context & { full?: boolean }, task?: string): Promise<ExitStatus> {
  const project = await currentProject();
  const entries = await project.history(context.run, task);
  const run = entries[0]?.run ?? (await project.view(context.run)).run;
  const logs: { name: string; about: string; text: string }[] = [];
  for (const name of context.full ? logNames(entries) : task ? latestLogNames(entries) : []) {
    const about = entries.find((entry) => entry.log === name)?.text ?? "";
    const text = await project.readLog(run, name).catch(messageOf);
    logs.push({ name, about, text: context.full ? text : tail(text) });
  }
  if (context.json) printJson({ run, entries, logs });
  else if (entries.length === 0) print(t`Nothing has happened yet.`);
  else {
    const shown = logs.map(({ name, about, text }) => [
      color.bold(cut(t`Log ${name}: ${about}`, 200)),
      ...block(text.trim() || t`(empty)`),
    ]);
    print(paragraphs(historyLines(entries), ...shown));
  }
  return EXIT.done;
}
