import { type FSWatcher, statSync, watch } from "node:fs";
import { attempt } from "../host/attempt.ts";
import type { Repository } from "../host/git/repository.ts";
import { leaseHolder } from "../host/lease.ts";
import { listRunFolders, type RunFolder, runsFolder } from "../host/run-folder.ts";

/** Finds owners that died, and a repository's first run, which no file event announces. */
const POLL_MS = 1000;

/** A run's folder is made a moment before its journal. */
const JOURNAL_DELAY_MS = 50;

function signatureOf(folder: RunFolder): string {
  const stat = (file: string) => statSync(file, { throwIfNoEntry: false });
  return `${stat(folder.journal)?.size} ${leaseHolder(folder.lock)?.pid} ${stat(folder.activity)?.mtimeMs}`;
}

/**
 * Calls back when a run comes or goes, its journal grows, or its owner or its agents' activity changes.
 * It writes nothing, and keeps no process alive.
 */
export function watchRuns(repository: Repository, changed: (run: string) => void): () => void {
  const seen = new Map<string, { look(): void; watcher?: FSWatcher }>();
  let listWatcher: FSWatcher | undefined;
  let soon: NodeJS.Timeout | undefined;
  const scan = (announce: boolean): void => {
    listWatcher ??= tryWatch(runsFolder(repository), () => {
      clearTimeout(soon);
      soon = setTimeout(() => scan(true), JOURNAL_DELAY_MS).unref();
    });
    const gone = new Set(seen.keys());
    for (const folder of listRunFolders(repository)) {
      gone.delete(folder.run);
      let run = seen.get(folder.run);
      if (!run) {
        let last = announce ? "" : signatureOf(folder);
        const look = (): void => {
          const now = signatureOf(folder);
          if (now !== last) changed(folder.run);
          last = now;
        };
        run = { look, watcher: tryWatch(folder.path, look) };
        seen.set(folder.run, run);
      }
      run.look();
    }
    for (const run of gone) {
      seen.get(run)?.watcher?.close();
      seen.delete(run);
      changed(run);
    }
  };
  scan(false);
  const timer = setInterval(() => scan(true), POLL_MS).unref();
  return () => {
    clearInterval(timer);
    clearTimeout(soon);
    listWatcher?.close();
    for (const { watcher } of seen.values()) watcher?.close();
  };
}

/** Where watching is not possible, the poll does. */
function tryWatch(path: string, look: () => void): FSWatcher | undefined {
  return attempt(() => watch(path, { persistent: false }, look).on("error", () => {}));
}
