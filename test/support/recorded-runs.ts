// Runs that the real core made on a virtual clock, for views that need more of a run than a test has time for.
import fs from "node:fs";
import path from "node:path";
import { createJournal, openJournal } from "../../src/host/journal.ts";
import { settingsWith } from "../simulation/fixtures.ts";
import { smoothly } from "../simulation/smooth.ts";
import { World } from "../simulation/world.ts";

const DELAYS = {
  task: (id) => 60_000 + (Number(id.replace(/\D/g, "")) % 7) * 20_000,
  check: 9000,
  review: 30_000,
};

/** A run in which all goes well, stopped once no more than `left` units are open. */
export function smoothRun(plan, left = 0) {
  const world = new World(plan, settingsWith({}, ["npm test"]), smoothly(DELAYS));
  world.attach();
  while ((left === 0 || world.state.schedule.open > left) && world.advance());
  return world;
}

/** Puts the run's journal into a repository, as if it had been run there until a moment ago. */
export async function record(repository, run, { journal: [first, ...turns], now }) {
  const file = path.join(repository.root, ".git/stepwell/runs", run, "journal.jsonl");
  const start = Date.now() - now;
  const [created, ...events] = first.events;
  await createJournal(file, start, [{ ...created, run, branch: `stepwell/${run}` }, ...events]);
  const journal = await openJournal(file, fs.statSync(file).size);
  await Promise.all(turns.map(({ at, events }) => journal.append(start + at, events)));
  await journal.close();
}
