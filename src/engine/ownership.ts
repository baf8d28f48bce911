import type { Request } from "../core/requests.ts";
import { explainWrite, requireWritable } from "../host/disk.ts";
import { early } from "../host/early.ts";
import { type Repository, requireUsableGit } from "../host/git/repository.ts";
import { serveInbox } from "../host/inbox.ts";
import { drawBlueprint } from "../host/slots/blueprint.ts";
import { Pool } from "../host/slots/pool.ts";
import { clearStaleLocks, reftableLocks, whileLocking } from "../host/stale-locks.ts";
import type { ProjectOptions } from "./api.ts";
import { compressOldLogs, leaveInOrder, makeCheckouts, tearDownSlots } from "./chores.ts";
import { writeResearch } from "./documents.ts";
import type { Ledger } from "./ledger.ts";
import type { Workshop } from "./performers/context.ts";
import { watchPlan } from "./plan-copies.ts";
import { promptFolders } from "./prompt-folders.ts";
import { requestSchema } from "./request-schema.ts";
import { Session } from "./session.ts";

export interface Ownership {
  repository: Repository;
  ledger: Ledger;
  options: ProjectOptions & Pick<Workshop, "loadPlan">;
  signal: AbortSignal;
  stay: boolean;
  otherRuns: Workshop["otherRuns"];
  onSession(session: Session | undefined): void;
  onActivity(): void;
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
  const drawing = early(drawBlueprint(repository));
  await requireUsableGit(repository);
  const [state, blueprint] = await Promise.all([ledger.read((each) => each), drawing]);
  // Apart from the engine's own loading, since both hold up an editor's thread.
  const { createAgent } = await import("../agents/agent.ts");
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
    loadPlan: options.loadPlan,
    otherRuns,
    diagnostics: options.diagnostics,
  };
  await takeStock(workshop, signal);
  if (state.research && !state.ended) writeResearch(folder, state, state.research);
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
  const stopWatching = watchPlan(workshop, (edited) => session.report({ type: "edited", edited }));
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
