import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Draft } from "./notes.ts";

/**
 * Unsent comments, a file each, so that two windows never write over each other's.
 * The editor's own storage is written late, and a crash would lose the last ones.
 */
export class Drafts implements vscode.Disposable {
  /** Oldest first. */
  all: Draft[] = [];
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private reading: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  /** Reads go in turn, so an old list never replaces a newer one. */
  read(): Promise<void> {
    const read = this.reading.then(async () => {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const names = (await readdir(this.folder)).filter((name) => name.endsWith(".json"));
      // Another window may send one meanwhile.
      const files = await Promise.allSettled(
        names.map(
          async (name): Promise<Draft> => JSON.parse(await readFile(join(this.folder, name), "utf8")),
        ),
      );
      this.all = files
        .flatMap((file) => (file.status === "fulfilled" ? file.value : []))
        .sort((one, other) => one.at - other.at);
      this.changes.fire();
    });
    this.reading = read.catch(() => {});
    return read;
  }

  async save(draft: Draft): Promise<void> {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    await writeFileAtomic(this.fileOf(draft), JSON.stringify(draft));
    await this.read();
  }

  async remove(drafts: Draft[]): Promise<void> {
    await Promise.all(drafts.map((draft) => rm(this.fileOf(draft), { force: true })));
    await this.read();
  }

  dispose(): void {
    this.changes.dispose();
  }

  private fileOf({ id }: Draft): string {
    return join(this.folder, `${id}.json`);
  }
}
