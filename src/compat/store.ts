// The files under .ai-spec/.
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf, UserError } from "../core/errors.ts";
import { waitForLease } from "../host/lease.ts";
import { readTextFile } from "../host/text-file.ts";
import { checked, type RunState, stateSchema } from "./schemas.ts";

const MOST_BYTES = 32 * 2 ** 20;
const LOCK_WAIT_MS = 60_000;

export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    throw new UserError(
      text.trim() ? `${source} is not valid JSON: ${messageOf(error)}` : `${source} is empty.`,
    );
  }
}

export async function readJson(path: string): Promise<unknown> {
  if (!existsSync(path)) throw new UserError(`${path} does not exist.`);
  return parseJson(await readTextFile(path, MOST_BYTES), path);
}

async function writeJson(path: string, value: object): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

async function readState(path: string): Promise<RunState | undefined> {
  return existsSync(path) ? checked(stateSchema, await readJson(path), path) : undefined;
}

export class Store {
  private readonly folder: string;
  readonly currentPath: string;

  constructor(readonly target: string) {
    this.folder = join(target, ".ai-spec");
    this.currentPath = join(this.folder, "current-run.json");
  }

  historyPath(run: string): string {
    return join(this.folder, "runs", `${run}.json`);
  }

  current(): Promise<RunState | undefined> {
    return readState(this.currentPath);
  }

  async find(run: string | null | undefined): Promise<{ state: RunState; isCurrent: boolean }> {
    const current = await this.current();
    if (current && (!run || run === current.run_id)) return { state: current, isCurrent: true };
    const state = run ? await readState(this.historyPath(run)) : undefined;
    if (state) return { state, isCurrent: false };
    throw new UserError(
      current
        ? `There is no run ${run} in ${this.folder}. The current run is ${current.run_id}.`
        : `There is no run in ${this.folder}. Begin one with “runtime-state bootstrap”, or check --target.`,
    );
  }

  /** Reading, judging and writing are one step, so commands side by side lose no event. */
  async locked<Result>(work: () => Promise<Result>): Promise<Result> {
    const lock = join(this.folder, ".lock");
    const signal = AbortSignal.timeout(LOCK_WAIT_MS);
    const { lease } = await waitForLease([lock], signal).catch((error: unknown) => {
      throw signal.aborted
        ? new UserError(`Another process holds ${lock}. Try again when it has ended.`)
        : error;
    });
    try {
      return await work();
    } finally {
      lease.release();
    }
  }

  /** `current-run.json` is what counts, so it is written last: a kill before that has changed nothing. */
  async save(state: RunState, isCurrent: boolean, checkpoint?: string): Promise<RunState> {
    const saved = checkpoint ? await this.checkpoint(state, checkpoint) : state;
    await writeJson(this.historyPath(saved.run_id), saved);
    if (isCurrent) await writeJson(this.currentPath, saved);
    return saved;
  }

  private async checkpoint(before: RunState, event: string): Promise<RunState> {
    const { run_id, timestamps } = before;
    const sequence = (before.checkpoint_count ?? 0) + 1;
    const at = timestamps?.updated_at;
    const file = `.ai-spec/checkpoints/${run_id}/${String(sequence).padStart(3, "0")}-${event}.json`;
    const state = { ...before, last_checkpoint: { sequence, event, at, file }, checkpoint_count: sequence };
    const record = {
      schema_version: 1,
      kind: "runtime-checkpoint",
      run_id,
      sequence,
      event,
      created_at: at,
      state,
    };
    await writeJson(join(this.target, file), record);
    return state;
  }

  /** Models reuse ids such as run_001, and the earlier run's record must outlive that. */
  async setAside(run: string): Promise<void> {
    const kept = `${run}~${Date.now()}`;
    const checkpoints = (name: string): string => join(this.folder, "checkpoints", name);
    for (const pathOf of [(name: string) => this.historyPath(name), checkpoints]) {
      if (existsSync(pathOf(run))) await rename(pathOf(run), pathOf(kept));
    }
  }

  async forgetLastRound(): Promise<void> {
    for (const name of ["current-dispatch.json", "current-execution.json"])
      await rm(join(this.folder, "internal", "tmp", name), { force: true });
  }
}
