import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../core/settings.ts";
import type { Repository } from "../../host/git/repository.ts";
import { openLog } from "../../host/log.ts";
import type { Pool } from "../../host/slots/pool.ts";
import { type SlotUse, tearDown } from "../../host/slots/setup.ts";
import type { Slot } from "../../host/slots/slot.ts";
import type { ProjectOptions } from "../api.ts";

export interface Finding {
  subject: string;
  ok: boolean;
  message: string;
  /** How to mend a failure. */
  fix?: string;
}

/** What agents and commands are tried with. */
export interface Trial {
  options: ProjectOptions;
  repository: Repository;
  settings: Omit<Settings, "agents">;
  pool: Pool;
  head: string;
  /** A commit with no files. */
  empty: string;
  /** Whether what comes from the repository may run. */
  confirmed: boolean;
  signal: AbortSignal;
  report(finding: Finding): void;
}

export const NOT_CONFIRMED = "Not tried, since you did not confirm it.";

export function passed(subject: string, message: string): Finding {
  return { subject, ok: true, message };
}

export function failed(subject: string, message: string, fix: string): Finding {
  return { subject, ok: false, message, fix };
}

export function inSlot(
  { pool, settings, head, signal, confirmed }: Trial,
  names: string[],
  work: (slot: Slot, use: SlotUse) => Promise<void>,
): Promise<void> {
  return pool.use(names, signal, async (slot) => {
    const file = join(slot.place.state, "doctor.log");
    rmSync(file, { force: true });
    const log = openLog(file, pool.blueprint.redact);
    const use: SlotUse = { settings, mayFail: () => false, base: head, log, signal };
    try {
      await work(slot, use);
    } finally {
      if (confirmed) await tearDown(slot, { ...use, signal: new AbortController().signal });
      await log.close();
    }
  });
}
