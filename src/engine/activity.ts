// What each step is doing this moment. It is no fact of the run, so other processes read it beside the journal.
import { rmSync } from "node:fs";
import type { Activity } from "../core/views/types.ts";
import { readJson, replaceJson } from "../host/files.ts";
import type { RunFolder } from "../host/run-folder.ts";

const SHARED_EVERY_MS = 250;

/** By step. */
export class ActivityBoard {
  readonly steps = new Map<string, Activity>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly folder: RunFolder,
    private readonly changed: () => void,
  ) {
    // A killed owner leaves its last one.
    this.close();
  }

  note(step: string, change: Activity): void {
    this.steps.set(step, { ...this.steps.get(step), ...change });
    this.timer ??= setTimeout(() => this.share(), SHARED_EVERY_MS);
    this.changed();
  }

  close(): void {
    clearTimeout(this.timer);
    rmSync(this.folder.activity, { force: true });
  }

  private share(): void {
    this.timer = undefined;
    try {
      replaceJson(this.folder.activity, [...this.steps]);
    } catch {
      // Other windows then show a little less. A disk that is full is the journal's to report.
    }
  }
}

export function sharedActivity(folder: RunFolder): Map<string, Activity> {
  return new Map(readJson<[string, Activity][]>(folder.activity));
}
