// What the holder of a run's lock does around the loop.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { createAgent } from "../agents/agent.ts";
import { messageOf } from "../core/errors.ts";
import type { Request } from "../core/requests.ts";
import type { State } from "../core/state.ts";
import { explainWrite, requireWritable } from "../host/disk.ts";
import { changeRefs, listRefs, type Repository, requireUsableGit } from "../host/git/repository.ts";
import { serveInbox } from "../host/inbox.ts";
import { compressLog } from "../host/log.ts";
import { drawBlueprint } from "../host/slots/blueprint.ts";
import { agentSlots, CHECK_SLOT, Pool } from "../host/slots/pool.ts";
import { tearDown } from "../host/slots/setup.ts";
import { clearStaleLocks, packedRefsLocks, reftableLocks, whileLocking } from "../host/stale-locks.ts";
import type { ProjectOptions } from "./api.ts";
import { writeReport, writeResearch } from "./documents.ts";
import type { Ledger } from "./ledger.ts";
import { slotUse, type Workshop, withLog } from "./performers/context.ts";
import { watchPlan } from "./plan-copies.ts";
import { Session } from "./session.ts";

const requestSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("answer"), gate: z.string(), option: z.string(), text: z.string().optional() }),
  z.object({ type: z.enum(["pause", "cancel"]) }),
  z.object({ type: z.literal("resume"), yes: z.boolean().optional(), again: z.boolean().optional() }),
  z.object({ type: z.enum(["retry", "skip", "undo"]), task: z.string(), hint: z.string().optional() }),
  z.object({ type: z.enum(["amend", "replan"]), text: z.string() }),
  z.object({ type: z.literal("take-over"), task: z.string(), inChat: z.boolean().optional() }),
  z.object({ type: z.literal("note"), task: z.string(), text: z.string() }),
  z.object({
    type: z.literal("comments"),
    comments: z.array(
      z
        .object({ task: z.string(), file: z.string(), line: z.int(), commit: z.string() })
        .partial()
        .extend({ text: z.string() }),
    ),
  }),
  z.object({ type: z.literal("deliver"), how: z.enum(["keep", "merge", "squash", "pr"]) }),
]);

export interface Ownership {
  repository: Repository;
  ledger: Ledger;
  options: ProjectOptions;
  signal: AbortSignal;
  stay: boolean;
  otherRuns: Workshop["otherRuns"];
  onSession(session: Session | undefined): void;
  onActivity(): void;
}

export function promptFolders(
  { root }: Repository,
  { settings }: { settings: { subfolder?: string } },
  { resources }: ProjectOptions,
): string[] {
  return [join(root, settings.subfolder ?? "", ".stepwell", "prompts"), join(resources, "prompts")];
}

export function own(ownership: Ownership): Promise<void> {
  const { repository } = ownership;
  return whileLocking(repository, reftableLocks(repository.common), () => work(ownership)).catch((error) => {
    throw explainWrite(error, (error as NodeJS.ErrnoException).path ?? repository.store);
  });
}

async function work({
  repository,
  ledger,
  options,
  signal,
  stay,
  otherRuns,
  onSession,
  onActivity,
}: Ownership): Promise<void> {
  const { folder } = ledger;
  await requireUsableGit(repository);
  const [state, blueprint] = await Promise.all([ledger.read((each) => each), drawBlueprint(repository)]);
  const agent = createAgent({
    promptFolders: promptFolders(repository, state, options),
    languageModel: options.languageModel,
  });
  const workshop: Workshop = {
    repository,
    folder,
    state,
    pool: new Pool(repository, blueprint),
    agent,

    otherRuns,
    diagnostics: options.diagnostics,
  };
  await takeStock(workshop, signal);
  if (state.research && !state.ended) writeResearch(folder, state, state.research);
  // Tidying that fails changes no result, and is tried again the next time.
  const chores: Promise<unknown>[] = [];
  const chore = (doing: Promise<unknown>): number => chores.push(doing.catch(() => {}));
  const session = new Session(ledger, workshop, {
    stay,
    onActivity,
    onEvents: (events) => {
      if (events.some(({ type }) => type === "phase-handed-off")) chore(compressOldLogs(workshop));
      for (const event of events)
        if (event.type === "research-recorded") writeResearch(folder, state, event.research);
    },
  });
  const stopInbox = serveInbox(folder.inbox, async (request) => {
    const parsed = requestSchema.safeParse(request);
    return parsed.success
      ? session.request(parsed.data as Request)
      : "The process that drives this run does not know that request. Use the same version of Stepwell.";
  });
  onSession(session);
  const stopWatching = watchPlan(folder, state, (edited) => session.report({ type: "edited", edited }));
  if (stay && state.approvedAt === undefined && state.units.size > 0 && !state.ended)
    chore(makeCheckouts(workshop));
  try {
    await session.run(signal);
  } finally {
    onSession(undefined);
    await stopWatching();
    await stopInbox();
    await Promise.all([agent.close(), ...chores]);
    chore(tearDownSlots(workshop));
    chore(leaveInOrder(repository, ledger));
    await Promise.all(chores);
  }
}

/** Deals with what a killed owner left behind, and pays no agent on a disk that could not keep its work. */
async function takeStock({ repository, pool }: Workshop, signal: AbortSignal): Promise<void> {
  // Taking a slot ends its orphans, which would otherwise work on for as long as no step needs that slot.
  await Promise.all(pool.names().map((name) => pool.useIfFree(name, async () => {})));
  await Promise.all([requireWritable(repository.store, pool.folder), clearStaleLocks(repository, signal)]);
}

async function leaveInOrder(repository: Repository, ledger: Ledger): Promise<void> {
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
async function makeCheckouts({ pool, state }: Workshop): Promise<void> {
  const names = [...agentSlots(Math.min(state.settings.jobs, state.units.size)), CHECK_SLOT];
  for (const name of names.filter((each) => !existsSync(pool.place(each).folder))) {
    if (state.approvedAt === undefined && !state.ended)
      await pool.useIfFree(name, (slot) => slot.reset(state.tip, []));
  }
}

async function tearDownSlots(workshop: Workshop): Promise<void> {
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
async function compressOldLogs({ folder, state }: Workshop): Promise<void> {
  const [from = 0, upTo = 0] = [state.handoffs.at(-3), state.handoffs.at(-2)];
  if (upTo === from) return;
  for (const name of await readdir(folder.logs)) {
    const step = Number(/^s(\d+).*\.log$/.exec(name)?.[1]);
    if (step > from && step <= upTo && !state.steps.has(`s${step}`))
      await compressLog(join(folder.logs, name));
  }
}
