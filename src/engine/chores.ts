// What a run's owner does beside the loop. One that fails changes no result, and is tried again the next time.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import type { State } from "../core/state.ts";
import { changeRefs, listRefs, type Repository } from "../host/git/repository.ts";
import { compressLog } from "../host/log.ts";
import { agentSlots, CHECK_SLOT } from "../host/slots/pool.ts";
import { tearDown } from "../host/slots/setup.ts";
import { packedRefsLocks, whileLocking } from "../host/stale-locks.ts";
import { writeReport } from "./documents.ts";
import type { Ledger } from "./ledger.ts";
import { slotUse, type Workshop, withLog } from "./performers/context.ts";

export async function leaveInOrder(repository: Repository, ledger: Ledger): Promise<void> {
  const { folder } = ledger;
  // Read anew, since after a failed write the loop's own state is ahead of the disk.
  const state = await ledger.read((latest) => latest);
  if (state.approvedAt !== undefined)
    await writeReport(folder, state).catch(async (error) => {
      const message = messageOf(error);
      if (state.ended) await ledger.record({ type: "report-failed", message });
    });
  if (state.ended?.outcome === "completed") await dropSpentRefs({ repository, folder, state });
}

/** While the plan awaits approval. Set-up has to wait: it is among the commands to approve. */
export async function makeCheckouts({ pool, state }: Workshop): Promise<void> {
  const names = [...agentSlots(Math.min(state.settings.jobs, state.units.size)), CHECK_SLOT];
  for (const name of names.filter((each) => !existsSync(pool.place(each).folder))) {
    if (state.approvedAt === undefined && !state.ended)
      await pool.useIfFree(name, (slot) => slot.reset(state.tip, []));
  }
}

export async function tearDownSlots(workshop: Workshop): Promise<void> {
  const { pool, state } = workshop;
  if (state.settings.commands.teardown.length === 0) return;
  const bench = { ...workshop, signal: new AbortController().signal };
  for (const name of [CHECK_SLOT, ...agentSlots(state.settings.jobs)]) {
    await pool.useIfFree(name, (slot) =>
      withLog(bench, "teardown", (log) => tearDown(slot, slotUse(bench, state.tip, log))),
    );
  }
}

/** The attempts of accepted tasks, which would only clutter `git log --all`. Work that never landed stays. */
export async function dropSpentRefs({
  repository,
  folder,
  state,
}: Pick<Workshop, "repository" | "folder"> & { state: State }): Promise<void> {
  const accepted = new Set(
    [...state.units.values()].filter((unit) => unit.need === "accepted").map((unit) => String(unit.serial)),
  );
  const refs = [...(await listRefs(repository.git, `${folder.refs}/work`)).keys()].filter((ref) =>
    accepted.has(ref.split("/").at(-2) ?? ""),
  );
  const candidate = state.published?.tip === state.tip ? [`${folder.refs}/candidate`] : [];
  const spent = [...refs, ...candidate].map((ref) => ({ ref }));
  await whileLocking(repository, packedRefsLocks(repository), () => changeRefs(repository.git, spent));
}

/** Those from before the previous phase. */
export async function compressOldLogs({ folder, state }: Workshop): Promise<void> {
  const [from = 0, upTo = 0] = [state.handoffs.at(-3), state.handoffs.at(-2)];
  if (upTo === from) return;
  for (const name of await readdir(folder.logs)) {
    const step = Number(/^s(\d+).*\.log$/.exec(name)?.[1]);
    if (step > from && step <= upTo && !state.steps.has(`s${step}`))
      await compressLog(join(folder.logs, name));
  }
}
