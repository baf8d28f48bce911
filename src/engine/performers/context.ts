import type { Agent, PermissionAnswer } from "../../agents/port.ts";
import type { Usage } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import type { Outcomes, Step, StepKind } from "../../core/steps.ts";
import type { Repository } from "../../host/git/repository.ts";
import { type Log, openLog } from "../../host/log.ts";
import type { LoadPlan } from "../../host/plan-source.ts";
import type { RunFolder } from "../../host/run-folder.ts";
import type { Pool } from "../../host/slots/pool.ts";
import type { SlotUse } from "../../host/slots/setup.ts";
import type { ProjectOptions } from "../api.ts";

/** What every step of a run is done with. */
export interface Workshop {
  repository: Repository;
  folder: RunFolder;
  /** To read, never to change. */
  state: State;
  pool: Pool;
  agent: Agent;
  loadPlan: LoadPlan;
  /** The state of each run in the repository, this one aside. */
  otherRuns(): Promise<State[]>;
  diagnostics: ProjectOptions["diagnostics"];
}

export interface StepContext extends Workshop {
  signal: AbortSignal;
  /** The step has been begun before, and may have left work behind. */
  resumed: boolean;
  onActivity(text: string): void;
  onSlot(number: number): void;
  onContext(remaining: number): void;
  /** For each agent call, what it has used so far. That counts even if the step never reports. */
  meters: (() => Omit<Usage, "minutes">)[];
  /** Adds a line to the run's history. */
  remark(text: string): void;
  askPermission(action: string): Promise<PermissionAnswer>;
}

/** Does one kind of step. It must be safe to repeat after a kill at any point. */
export type Performer<Kind extends StepKind> = (
  step: Step<Kind>,
  context: StepContext,
) => Promise<Outcomes[Kind]>;

export type Bench = Pick<StepContext, "folder" | "state" | "pool" | "signal">;

export async function withLog<Result>(
  { folder, pool }: Bench,
  name: string,
  work: (log: Log) => Promise<Result>,
): Promise<Result> {
  const log = openLog(folder.log(name), pool.blueprint.redact);
  try {
    return await work(log);
  } finally {
    await log.close();
  }
}

export function slotUse({ state, signal }: Bench, base: string, log: Log): SlotUse {
  return { settings: state.settings, mayFail: (command) => state.excuses.has(command), base, log, signal };
}
