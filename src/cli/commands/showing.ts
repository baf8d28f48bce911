import path from "node:path";
import { messageOf } from "../../core/errors.ts";
import { oneLine, printable } from "../../core/text.ts";
import type { Entry } from "../../core/views/types.ts";
import { type Context, currentProject } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { color, print, printJson, warn } from "../output.ts";
import { commandLineFor, spell } from "../render/command-line.ts";
import { clock, day, historyLines } from "../render/entry.ts";
import { block, paragraphs, table, whole } from "../render/layout.ts";
import { modeText, statusLines } from "../render/run.ts";

const LATEST_LOGS = 2;
const TAIL_LINES = 20;

export async function status(context: Context & { all?: boolean }): Promise<ExitStatus> {
  const view = await (await currentProject()).view(context.run);
  if (context.json) printJson(view);
  else print(statusLines(view, commandLineFor(context, view.run), context.all ?? false));
  return EXIT.done;
}

export async function list(context: Context): Promise<ExitStatus> {
  const project = await currentProject();
  const [{ runs, unreadable }, goals] = await Promise.all([project.list(), project.goals()]);
  const rows = runs.map((view) => [
    whole(view.run),
    modeText(view),
    view.progress.total > 0 ? `${view.progress.done}/${view.progress.total}` : "-",
    `${day(view.createdAt)} ${clock(view.createdAt).slice(0, 5)}`,
    oneLine(view.title, 60),
  ]);
  const none =
    unreadable.length === 0 ? ["No runs yet. Begin with: stepwell start, or stepwell run <plan>"] : [];
  const goalLines = goals.flatMap((goal) => {
    const document = path.relative(process.cwd(), path.resolve(project.root, goal.path));
    return [`  ${oneLine(goal.title)}`, `    ${color.cyan(spell(context, ["start", document]))}`];
  });
  if (context.json) printJson({ runs, unreadable, goals });
  else
    print(
      paragraphs(
        runs.length > 0 ? table([["RUN", "STATE", "TASKS", "STARTED", "TITLE"], ...rows]) : none,
        goals.length > 0 ? [color.bold("Unfinished goals:"), ...goalLines] : [],
      ),
    );
  for (const { run, reason } of unreadable) warn(`Run ${run} cannot be read: ${reason}`);
  return EXIT.done;
}

function tail(text: string): string {
  const lines = text.trimEnd().split("\n");
  const hidden = lines.length - TAIL_LINES;
  return hidden > 0 ? [`… ${hidden} more above; --full prints all`, ...lines.slice(hidden)].join("\n") : text;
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
  const { run } = await project.view(context.run);
  const entries = await project.history(run, task);
  const logs: { name: string; about: string; text: string }[] = [];
  for (const name of context.full ? logNames(entries) : task ? latestLogNames(entries) : []) {
    const about = entries.find((entry) => entry.log === name)?.text ?? "";
    const text = await project.readLog(run, name).catch(messageOf);
    logs.push({ name, about, text: context.full ? text : tail(text) });
  }
  if (context.json) printJson({ run, entries, logs });
  else if (entries.length === 0) print("Nothing has happened yet.");
  else {
    const shown = logs.map(({ name, about, text }) => [
      color.bold(oneLine(`Log ${name}: ${about}`)),
      ...block(text.trim() || "(empty)"),
    ]);
    print(paragraphs(historyLines(entries), ...shown));
  }
  return EXIT.done;
}

export async function brief(context: Context, task: string): Promise<ExitStatus> {
  const project = await currentProject();
  const text = await project.brief((await project.view(context.run)).run, task);
  if (context.json) printJson({ brief: text });
  else print(printable(text).trimEnd());
  return EXIT.done;
}

export async function report(context: Context): Promise<ExitStatus> {
  const written = await (await currentProject()).report(context.run);
  if (context.json) printJson(written);
  else print(printable(written.markdown).trimEnd());
  // Only for a reader: redirected output is the report and nothing else.
  if (!context.json && process.stdout.isTTY) print(["", color.dim(`Saved as ${whole(written.path)}`)]);
  return EXIT.done;
}
