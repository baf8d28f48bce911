import { existsSync, unwatchFile, watchFile } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Overview } from "../../compat/runtime-state.ts";
import { messageOf } from "../../core/errors.ts";
import { localFolders } from "../workspace.ts";

/** A folder's current ai-spec-auto run, or why its state cannot be read. */
export type AiSpecRun = { folder: string } & ({ overview: Overview } | { damage: string });

const POLL_MS = 1000;

/** The ai-spec-auto runs of this window's folders, which need not be repositories. */
export class AiSpecRuns implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  all: AiSpecRun[] = [];
  /** Settles when the folders that the window opened with have been read. */
  readonly ready: Promise<void>;

  private folders: string[] = [];
  private reading: Promise<void> = Promise.resolve();
  private readonly folderListener = vscode.workspace.onDidChangeWorkspaceFolders(() => this.follow());

  constructor() {
    this.ready = this.follow();
  }

  /** Reads go in turn, so an old picture never replaces a newer one. */
  readonly refresh = (): Promise<void> => {
    this.reading = this.reading.then(async () => {
      this.all = (await Promise.all(this.folders.map(runsIn))).flat();
      this.changes.fire();
    });
    return this.reading;
  };

  dispose(): void {
    this.unwatch();
    for (const each of [this.folderListener, this.changes]) each.dispose();
  }

  private follow(): Promise<void> {
    this.unwatch();
    this.folders = localFolders().map(({ uri }) => uri.fsPath);
    // Polled: the editor's watcher skips excluded folders, and tells nothing of a file whose folder is deleted.
    for (const folder of this.folders) watchFile(stateFile(folder), { interval: POLL_MS }, this.refresh);
    return this.refresh();
  }

  private unwatch(): void {
    for (const folder of this.folders) unwatchFile(stateFile(folder), this.refresh);
  }
}

export function stateFile(folder: string): string {
  return path.join(folder, ".ai-spec", "current-run.json");
}

async function runsIn(folder: string): Promise<AiSpecRun[]> {
  if (!existsSync(stateFile(folder))) return [];
  try {
    // Loaded late, so that only a folder with such a run pays for it.
    const { overview } = await import("../../compat/runtime-state.ts");
    return [{ folder, overview: await overview(folder) }];
  } catch (error) {
    return [{ folder, damage: messageOf(error).replaceAll(`${folder}${path.sep}`, "") }];
  }
}
