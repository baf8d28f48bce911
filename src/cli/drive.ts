import { t } from "@vscode/l10n";
import { messageOf } from "../core/errors.ts";
import type { Request } from "../core/requests.ts";
import type { Entry, RunView } from "../core/views/types.ts";
import type { Project } from "../engine/api.ts";
import { type Context, isInteractive, onTerminal } from "./context.ts";
import { type Display, jsonDisplay, plainDisplay } from "./display/display.ts";
import type { TerminalOptions } from "./display/terminal.ts";
import { EXIT, type ExitStatus, exitStatusOf, hasEnded } from "./exit.ts";
import { print, printJson, warn } from "./output.ts";
import { commandLineFor } from "./render/command-line.ts";
import { summaryLines } from "./render/run.ts";

export interface Drive {
  context: Context;
  project: Project;
  run: string;
  interruption: AbortSignal;
  /** History to show first. */
  earlier?: Entry[];
  /** Recorded before the drive begins. */
  requests?: Request[];
}

export async function openDisplay(context: Context, options: TerminalOptions): Promise<Display> {
  if (!onTerminal(context)) return context.json ? jsonDisplay : plainDisplay;
  const { TerminalDisplay } = await import("./display/terminal.ts");
  return new TerminalDisplay(options);
}

async function showDrive({
  context,
  project,
  run,
  interruption,
  earlier,
  requests,
}: Drive): Promise<RunView> {
  const interactive = isInteractive(context);
  const left = new AbortController();
  const display = await openDisplay(context, { project, run, interactive, leave: () => left.abort() });
  display.show(earlier ?? []);
  const unwatch = project.watch((change) => {
    if (change.run === run) display.show(change.entries);
  });
  try {
    for (const request of requests ?? []) await project.steer(run, request);
    return await project.drive(run, {
      signal: AbortSignal.any([interruption, left.signal]),
      stay: interactive,
    });
  } finally {
    unwatch();
    await display.close();
  }
}

/** Says where a run stands and what to do next. */
export async function summarize(context: Context, project: Project, view: RunView): Promise<void> {
  // A report that cannot be written changes nothing about how the run ended.
  const report = hasEnded(view)
    ? await project
        .report(view.run)
        .catch((error) => warn(t`The report was not written: ${messageOf(error)}`))
    : undefined;
  if (context.json) printJson({ type: "status", ...view });
  else print(["", ...summaryLines(view, commandLineFor(context, view.run), report?.path)]);
}

/** Drives a run as far as it goes, showing its progress and then its summary. */
export async function drive(options: Drive): Promise<{ view: RunView; status: ExitStatus }> {
  const view = await showDrive(options);
  await summarize(options.context, options.project, view);
  const cutShort = options.interruption.aborted && (view.work || !hasEnded(view));
  return { view, status: cutShort ? EXIT.interrupted : exitStatusOf(view) };
}

/** Creates a run and drives it. */
export async function driveNew(
  context: Context,
  interruption: AbortSignal,
  create: () => Promise<{ project: Project; run: string }>,
): Promise<ExitStatus> {
  const startedAt = Date.now();
  const { project, run } = await create();
  // An unfinished run may have been taken up again, and its old history is not news.
  const earlier = (await project.history(run)).filter((entry) => entry.at >= startedAt);
  return (await drive({ context, project, run, interruption, earlier })).status;
}
