import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { failureExcerpt } from "../../core/fingerprint.ts";
import type { Settings } from "../../core/settings.ts";
import { fromProject } from "../../core/subfolder.ts";
import { isSetupInput } from "../detect/paths.ts";
import { linkOnTheWay } from "../links.ts";
import type { Log } from "../log.ts";
import { type RunResult, runShell } from "../process.ts";
import { isBuilt, listSetupOutput } from "./outputs.ts";
import type { Slot } from "./slot.ts";

/** What a slot needs to know of the run that is using it. */
export interface SlotUse {
  settings: Pick<Settings, "commands" | "caches" | "timeouts" | "subfolder">;
  /** Set-up that was detected mid-run, and so may fail on an older tip. */
  mayFail(command: string): boolean;
  /** `STEPWELL_BASE` */
  base: string;
  /** Checks must never see output that set-up built from other sources. */
  exact?: boolean;
  log: Log;
  signal: AbortSignal;
}

export class SetupFailure extends Error {
  constructor(
    readonly command: string,
    readonly result: RunResult,
    output: string,
  ) {
    super(output);
  }
}

export function unlessSetupFailed(error: unknown): void {
  if (!(error instanceof SetupFailure)) throw error;
}

export function slotVariables(slot: Slot, base: string): Record<string, string> {
  return { STEPWELL_SLOT: String(slot.place.number), STEPWELL_BASE: base };
}

/** Where agents and commands start. A project that is not committed yet has no folder in a checkout. */
export function projectFolder(slot: Slot, { subfolder }: Pick<Settings, "subfolder">): string {
  if (!subfolder) return slot.folder;
  const folder = join(slot.folder, subfolder);
  const link = linkOnTheWay(slot.folder, folder);
  if (link)
    throw new UserError(
      `The project's folder, ${subfolder}, is now behind a symbolic link (${link}), so nothing was started in it. Make it a folder again, or start a new run where the link leads.`,
    );
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function commandOptions(slot: Slot, use: SlotUse): Parameters<typeof runShell>[1] {
  return {
    cwd: projectFolder(slot, use.settings),
    env: { ...slot.env, ...slotVariables(slot, use.base) },
    log: use.log,
    timeoutMs: use.settings.timeouts.check * 1000,
    silenceMs: use.settings.timeouts.checkSilence * 1000,
    signal: use.signal,
    onProcess: slot.onProcess,
  };
}

export function describeEnding(result: RunResult, output: string): string {
  const timedOut = {
    total: "It ran past its time limit, and was ended.",
    silence: "It was silent for too long, and was ended.",
  };
  const excerpt = failureExcerpt(output);
  return result.timedOut
    ? `${excerpt}\n${timedOut[result.timedOut]}`.trim()
    : excerpt || `It exited with status ${result.exit}, and printed nothing.`;
}

export function affectsSetup(settings: Pick<Settings, "commands" | "subfolder">, path: string): boolean {
  const named = fromProject(settings, path);
  return isSetupInput(path) || settings.commands.setup.some((command) => command.includes(named));
}

/** Resets the slot to a commit, and runs set-up unless its inputs are as they were the last time. */
export async function prepareSlot(slot: Slot, commit: string, use: SlotUse): Promise<void> {
  const { setup, teardown } = use.settings.commands;
  const key =
    slot.blueprint.stamp + hash("sha256", JSON.stringify([setup, teardown, use.settings.subfolder]));
  await slot.rescue();
  // What other commands made is not this set-up's output, and must not help a check to pass.
  if (slot.record.setup && slot.record.setup.key !== key) {
    await tearDown(slot, use);
    slot.remember({ setup: undefined });
  }
  const stale = slot.record.setup;
  if (use.exact && stale && stale.commit !== commit && stale.outputs.some(isBuilt)) {
    slot.remember({
      setup: { ...stale, commit: undefined, outputs: stale.outputs.filter((path) => !isBuilt(path)) },
    });
  }
  const known = slot.record.setup;
  const [, fresh] = await Promise.all([
    slot.reset(commit, use.settings.caches),
    setup.length > 0 && isFresh(slot, known?.commit, commit, use.settings),
  ]);
  if (setup.length + teardown.length === 0 || (fresh && slot.record.setup?.commit)) return;

  slot.expireSetup();
  await runSetup(slot, use);
  const made = { key, config: slot.readGitFile("config"), teardown, subfolder: use.settings.subfolder };
  // With nothing recorded, nothing of the last set-up's is hidden from the listing.
  slot.remember({ setup: { ...made, outputs: [], folders: [] } });
  slot.mendGitFolder(commit);
  slot.remember({ setup: { ...made, commit, ...(await listSetupOutput(slot.git)) } });
  // Set-up may have touched tracked files, which would otherwise pass for the agent's edits.
  slot.mendGitFolder(commit);
  await slot.restoreTracked(commit);
}

export async function runSetup(slot: Slot, use: SlotUse): Promise<void> {
  for (const command of use.settings.commands.setup) {
    use.log.write(`$ ${command}\n`);
    const result = await runShell(command, commandOptions(slot, use));
    if (result.exit !== 0 && !use.mayFail(command))
      throw new SetupFailure(command, result, describeEnding(result, use.log.tail()));
  }
}

async function isFresh(
  slot: Slot,
  last: string | undefined,
  commit: string,
  settings: SlotUse["settings"],
): Promise<boolean> {
  if (last === undefined || last === commit) return last === commit;
  const changed = await slot.repository.git.changedFiles(last, commit).catch(() => undefined);
  return !!changed && !changed.some((path) => affectsSetup(settings, path));
}

export async function tearDown(slot: Slot, use: SlotUse): Promise<void> {
  const { setup } = slot.record;
  if (!setup?.teardown.length) return;
  // It may be another run's, of another project.
  const settings = { ...use.settings, subfolder: setup.subfolder };
  const canStart = slot.isIntact() && !linkOnTheWay(slot.folder, join(slot.folder, setup.subfolder ?? ""));
  for (const command of canStart ? setup.teardown : []) {
    use.log.write(`$ ${command}\n`);
    await runShell(command, commandOptions(slot, { ...use, settings }));
  }
  slot.remember({ setup: { ...setup, commit: undefined, teardown: [] } });
}
