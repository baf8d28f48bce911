// Watching a run that another process drives. Nothing here starts an agent or a check.
import { setTimeout as sleep } from "node:timers/promises";
import { t } from "@vscode/l10n";
import type { Entry, RunView } from "../../core/views/types.ts";
import type { Project } from "../../engine/api.ts";
import { type Context, currentProject, isInteractive } from "../context.ts";
import { jsonDisplay, plainDisplay } from "../display/display.ts";
import { Transcripts } from "../display/transcripts.ts";
import { openDisplay, summarize } from "../drive.ts";
import { EXIT, type ExitStatus, exitStatusOf } from "../exit.ts";
import { watchForInterruption } from "../interruption.ts";
import { print, readerGone, warn } from "../output.ts";
import { commandLineFor } from "../render/command-line.ts";
import { historyLines } from "../render/entry.ts";
import { modeText } from "../render/words.ts";

const LOOK_MS = 250;
const RECENT_ENTRIES = 10;

interface Follower {
  /** The history so far, once. */
  earlier(entries: Entry[]): void;
  show(entries: Entry[]): void;
  look?(view: RunView): Promise<void>;
}

/** Until no process drives the run any more, or `signal` aborts. */
async function follow(
  project: Project,
  run: string,
  follower: Follower,
  signal: AbortSignal,
): Promise<RunView> {
  let news: Entry[] = [];
  const unwatch = project.watch((change) => {
    if (change.run === run) news = news.concat(change.entries);
  });
  try {
    const history = await project.history(run);
    follower.earlier(history);
    // What was written while the history was read arrives as news too.
    const known = new Set(history.map((entry) => JSON.stringify(entry)));
    for (let driven = true; ; ) {
      const view = await project.view(run);
      await follower.look?.(view);
      follower.show(news.splice(0).filter((entry) => !known.has(JSON.stringify(entry))));
      if (signal.aborted || !driven) return view;
      // One more look, for the last record of an owner that left while the journal was being read.
      driven = view.live;
      if (driven) await sleep(LOOK_MS);
    }
  } finally {
    unwatch();
  }
}

export async function watch(context: Context): Promise<ExitStatus> {
  const interruption = watchForInterruption();
  const project = await currentProject();
  const { run } = await project.view(context.run);
  const interactive = isInteractive(context);
  const left = new AbortController();
  const display = await openDisplay(context, { project, run, interactive, leave: () => left.abort() });
  const view = await follow(
    project,
    run,
    {
      earlier: (entries) => display.show(entries.slice(-RECENT_ENTRIES)),
      show: (entries) => display.show(entries),
    },
    AbortSignal.any([interruption, left.signal, readerGone()]),
  ).finally(() => display.close());
  await summarize(context, project, view);
  return interruption.aborted ? EXIT.interrupted : exitStatusOf(view);
}

export async function followLog(context: Context, task?: string): Promise<ExitStatus> {
  const interruption = watchForInterruption();
  const project = await currentProject();
  const { run } = await project.view(context.run);
  // Refuses an unknown task.
  if (task !== undefined) await project.history(run, task);
  const own = (entries: Entry[]): Entry[] =>
    entries.filter((entry) => task === undefined || entry.tasks.includes(task));
  const display = context.json ? jsonDisplay : plainDisplay;
  const transcripts = task === undefined ? undefined : new Transcripts(project, run, task, context);
  const view = await follow(
    project,
    run,
    {
      earlier: (entries) => (context.json ? display.show(own(entries)) : print(historyLines(own(entries)))),
      show: (entries) => {
        display.show(own(entries));
        transcripts?.add(own(entries));
      },
      look: async (latest) => transcripts?.printNews(latest),
    },
    AbortSignal.any([interruption, readerGone()]),
  );
  if (interruption.aborted) return EXIT.interrupted;
  await transcripts?.printNews(view);
  if (!context.json && !view.live)
    warn(
      t`Nothing more to follow: the run is ${modeText(view)}. See: ${commandLineFor(context, run)("status")}`,
    );
  return EXIT.done;
}
