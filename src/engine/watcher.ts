import { type FSWatcher, statSync, watch } from "node:fs";
import type { Repository } from "../host/git/repository.ts";
import { leaseHolder } from "../host/lease.ts";
import { listRunFolders } from "../host/run-folder.ts";

/** Finds new runs and owners that died, which no file event announces. */
const POLL_MS = 1000;

/** Calls back when a run's journal grows, or its owner or its agents' activity changes. It keeps no process alive. */
export function watchRuns(repository: Repository, changed: (run: string) => void): () => void {
  const seen = new Map<string, { look(): void; watcher?: FSWatcher }>();
  const scan = (announce: boolean): void => {
    for (const folder of listRunFolders(repository)) {
      let run = seen.get(folder.run);
      if (!run) {
        const signature = (): string =>
          `${statSync(folder.journal, { throwIfNoEntry: false })?.size} ${leaseHolder(folder.lock)?.pid} ${statSync(folder.activity, { throwIfNoEntry: false })?.mtimeMs}`;
        let last = announce ? "" : signature();
        const look = (): void => {
          const now = signature();
          if (now !== last) changed(folder.run);
          last = now;
        };
        run = { look, watcher: tryWatch(folder.path, look) };
        seen.set(folder.run, run);
      }
      run.look();
    }
  };
  scan(false);
  const timer = setInterval(() => scan(true), POLL_MS).unref();
  return () => {
    clearInterval(timer);
    for (const { watcher } of seen.values()) watcher?.close();
  };
}

/** Where watching is not possible, the poll does. */
function tryWatch(path: string, look: () => void): FSWatcher | undefined {
  try {
    return watch(path, { persistent: false }, look).on("error", () => {});
  } catch {
    return undefined;
  }
}
