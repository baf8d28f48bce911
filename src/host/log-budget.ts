// Each log has a limit of its own. This one is on all of a run's logs together.
import { readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";

export const MOST_LOG_BYTES_OF_A_RUN = 512 * 2 ** 20;
const REMOVED = "[This log was removed to keep the run's logs within their limit.]\n";

/** Keeps one kind of file in a folder within a size, by giving up the oldest. */
export class Budget {
  /** By folder, the bytes added since it was last measured. */
  readonly #added = new Map<string, number>();

  constructor(
    private readonly names: RegExp,
    private readonly most = MOST_LOG_BYTES_OF_A_RUN,
  ) {}

  /** Measures only now and then, so that the cost does not grow with the number of files. */
  async spend(folder: string, bytes: number, isNeeded: (path: string) => boolean): Promise<void> {
    const slack = this.most / 16;
    const added = (this.#added.get(folder) ?? slack) + bytes;
    this.#added.set(folder, added < slack ? added : 0);
    // Tidying that fails changes no result, and is tried again later.
    if (added >= slack) await this.#trim(folder, this.most - slack, isNeeded).catch(() => {});
  }

  async #trim(folder: string, most: number, isNeeded: (path: string) => boolean): Promise<void> {
    const paths = (await readdir(folder))
      .filter((name) => this.names.test(name))
      .map((name) => join(folder, name));
    const files = await Promise.all(paths.map(async (path) => ({ path, stats: await stat(path) })));
    let excess = files.reduce((sum, { stats }) => sum + stats.size, -most);
    for (const { path, stats } of files.sort((one, other) => one.stats.mtimeMs - other.stats.mtimeMs)) {
      if (excess <= 0) return;
      if (isNeeded(path) || stats.size <= REMOVED.length) continue;
      await rm(path);
      if (/\.log(?:\.gz)?$/.test(path)) await writeFile(path.replace(/\.gz$/, ""), REMOVED, { mode: 0o600 });
      excess -= stats.size - REMOVED.length;
    }
  }
}
