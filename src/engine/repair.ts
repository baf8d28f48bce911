// Mends a damaged journal. Records after a lost one cannot be replayed, so what landed since is read from git.
import { UserError } from "../core/errors.ts";
import type { Event } from "../core/events.ts";
import { openSteps, type State, type Unit } from "../core/state.ts";
import type { StepKind } from "../core/steps.ts";
import { count, some } from "../core/text.ts";
import { Turn } from "../core/turn.ts";
import { explainWrite } from "../host/disk.ts";
import { changeRefs, listRefs, type Repository } from "../host/git/repository.ts";
import type { JournalRecord } from "../host/journal-record.ts";
import { replaceJournal, salvageJournal } from "../host/journal-salvage.ts";
import { tryLease } from "../host/lease.ts";
import type { RunFolder } from "../host/run-folder.ts";
import { drawBlueprint } from "../host/slots/blueprint.ts";
import { recordOf } from "../host/slots/place.ts";
import { Pool } from "../host/slots/pool.ts";
import { clearStaleLocks, packedRefsLocks, whileLocking } from "../host/stale-locks.ts";
import { fold } from "./ledger.ts";

/** These were begun from a tip or a branch that may have moved on since. */
const OUTDATED: StepKind[] = ["preflight", "restore", "adopt", "land", "verify", "publish", "deliver"];

/** Returns what was done, for a person to read. */
export async function repairJournal(repository: Repository, folder: RunFolder): Promise<string> {
  const lease = tryLease(folder.lock);
  if (!lease) throw new UserError(`Another process drives run ${folder.run}. Stop it, then repair again.`);
  try {
    const { sound, later, whole } = await salvageJournal<Event>(folder.journal);
    const state = sound.reduce<State | undefined>(fold, undefined);
    if (!state)
      throw new UserError(
        `The first record of ${folder.journal} is lost, and with it the run's plan and settings. What landed is on the branch stepwell/${folder.run}: merge it, or build on it with “--base stepwell/${folder.run}”.`,
      );
    const turn = new Turn(state, Date.now());
    const outcome = whole ? "No record was lost." : await catchUpWithGit(turn, repository, folder, later);
    if (!whole) turn.emit({ type: "noted", text: `The journal was repaired. ${outcome}`, units: [] });
    const records = whole ? sound : [...sound, { at: turn.at, events: turn.events }];
    const original = await replaceJournal(folder.journal, records).catch((error) => {
      throw explainWrite(error, folder.journal);
    });
    return `Repaired. ${outcome} The original is kept as ${original}.`;
  } finally {
    lease.release();
  }
}

async function catchUpWithGit(
  turn: Turn,
  repository: Repository,
  folder: RunFolder,
  later: JournalRecord<Event>[],
): Promise<string> {
  const { state } = turn;
  const { git } = repository;
  const since = new Date(state.updatedAt).toISOString();
  await setAsideLostSteps(repository, folder, state);
  const tip = await latestTip(repository, folder, state, later);
  const commits = await commitsSince(repository, state, tip);
  const branch = await git.resolve(`refs/heads/${state.branch}`);
  const branchAt = branch && ((await git.isAncestor(branch, tip)) ? branch : tip);

  if (state.ended && commits.length > 0) turn.emit({ type: "run-resumed" });
  for (const { id, kind } of openSteps(state))
    if (OUTDATED.includes(kind)) turn.emit({ type: "step-ended", id });
  const landed = new Set(commits.flatMap(({ units }) => units));
  for (const unit of landed) turn.interrupt(unit);
  const pairs = commits.flatMap(({ commit, units }) => units.map((unit) => ({ unit: unit.id, commit })));
  if (pairs.length > 0) turn.emit({ type: "landed", commits: pairs });
  for (const unit of landed) turn.need(unit, "revalidate");
  if (state.tip !== tip) turn.emit({ type: "tip-adopted", tip, theirs: branchAt ?? tip });
  if (state.published || branchAt) turn.emit({ type: "published", tip, branchAt });
  // A pause or a cancellation may be among what is lost, so nothing starts until a person says so.
  if (!state.ended) {
    turn.emit({ type: "preflight-due" });
    turn.emit({ type: "run-paused" });
  }
  return [
    `Its history after ${since} is lost, with any answers and changes of plan since.`,
    commits.length > 0 && `Kept from git: ${count(commits.length, "commit")} that landed later.`,
    landed.size > 0 && `To be checked and reviewed again: task ${some([...landed].map(({ id }) => id))}.`,
    !state.ended && `The run is paused; go on with “stepwell resume --run ${state.run}”.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The ref follows the journal by a step, so a later record may know of a landing that the ref does not. */
async function latestTip(
  { git }: Repository,
  folder: RunFolder,
  state: State,
  later: JournalRecord<Event>[],
): Promise<string> {
  const recorded = later
    .flatMap(({ events }) => events)
    .flatMap((event) => (event.type === "landed" ? event.commits : []))
    .at(-1)?.commit;
  let tip = state.tip;
  for (const name of [recorded ?? [], `${folder.refs}/tip`].flat()) {
    const commit = await git.resolve(`${name}^{commit}`);
    if (commit && !(await git.isAncestor(commit, tip))) tip = commit;
  }
  return tip;
}

/** Oldest first, each with the units that its trailers name. */
async function commitsSince(
  { git }: Repository,
  state: State,
  tip: string,
): Promise<{ commit: string; units: Unit[] }[]> {
  const trailer = (key: string): string => `%(trailers:key=Stepwell-${key},valueonly,separator=%x01)`;
  const format = `--format=%H%x02${trailer("Run")}%x02${trailer("Task")}`;
  return (
    await git.fields(["log", "-z", "--reverse", "--topo-order", format, `${state.tip}..${tip}`, "--"])
  ).map((entry) => {
    const [commit = "", run, tasks = ""] = entry.split("\x02");
    const units =
      run === state.run ? tasks.split("\x01").flatMap((id) => state.unitOfTask.get(id) ?? []) : [];
    return { commit, units: [...new Set(units)] };
  });
}

/** Their ids will be given out again, and a new step must not take their edits for its own. */
async function setAsideLostSteps(repository: Repository, folder: RunFolder, state: State): Promise<void> {
  await clearStaleLocks(repository, new AbortController().signal);
  const work = `${folder.refs}/work/`;
  const pool = new Pool(repository, await drawBlueprint(repository));
  for (const name of pool.names())
    if (recordOf(pool.place(name)).holder?.ref.startsWith(work))
      await pool.useIfFree(name, (slot) => slot.rescue());
  const changes = [...(await listRefs(repository.git, work))]
    .filter(([ref]) => Number(/\/s(\d+)$/.exec(ref)?.[1]) > state.counters.steps)
    .flatMap(([ref, commit]) => [
      {
        ref: `${folder.refs}/saved/lost-${ref.slice(work.length).replace("/", "-")}-${commit.slice(0, 8)}`,
        to: commit,
      },
      { ref, from: commit },
    ]);
  await whileLocking(repository, packedRefsLocks(repository), () => changeRefs(repository.git, changes));
}
