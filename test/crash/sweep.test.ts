import fs from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../simulation/random.ts";
import { bundleDriver, Trial } from "./trial.ts";

const ALL = process.env.STEPWELL_CRASHES === "all";
const SEED = Number(process.env.STEPWELL_SEED ?? 1);
/** A file of the points that have passed, from which a sweep that was interrupted goes on. */
const PROGRESS = process.env.STEPWELL_POINTS;
const RANDOM_KILLS = ALL ? 200 : 8;
const MOST_KILLS_IN_A_RUN = 100;
const limits = { timeout: ALL ? 0 : 600_000 };
const DELIVERIES = ["merge", "squash"];

/** Kills for as long as `go` does, then holds the run to every promise. Returns where it was stopped. */
async function crashedRun(driver, number, go) {
  const trial = await Trial.begin(driver, DELIVERIES[number % 2]);
  while (await go(trial));
  await trial.expectDelivered();
  await trial.expectNothingRepeated();
  await trial.remove();
  if (ALL) console.log(`Run ${number + 1} came through ${trial.stops.length} kills.`);
  return trial.stops;
}

test("stopped dead at any journal write or effect, a run resumes to the same result", limits, async () => {
  const driver = await bundleDriver();
  const random = new Random(SEED);
  const tried = PROGRESS && fs.existsSync(PROGRESS) ? fs.readFileSync(PROGRESS, "utf8").split("\n") : [];
  let runs = 0;
  // Each go stops at a point where none has yet. The sweep is over when each kind of delivery finds none left.
  for (let clean = 0; ALL ? clean < DELIVERIES.length : runs < DELIVERIES.length; runs++) {
    const stops = await crashedRun(driver, runs, async (trial) => {
      const stopAt = { except: tried, after: ALL ? 0 : random.between(40, 110) };
      const point = await trial.go(trial.stops.length < MOST_KILLS_IN_A_RUN ? { stopAt } : {});
      return point && tried.push(point);
    });
    clean = stops.length === 0 ? clean + 1 : 0;
    if (PROGRESS) fs.writeFileSync(PROGRESS, tried.join("\n"));
  }
  const inJournal = tried.filter((name) => name.startsWith("journal")).length;
  console.log(`${tried.length} points, ${inJournal} of them at journal writes, in ${runs} runs.`);
  expect(tried.length).toBeGreaterThan(ALL ? 400 : 4);
});

test(
  `killed at ${RANDOM_KILLS} random moments, alone or with its gits, a run resumes to the same result`,
  limits,
  async () => {
    const driver = await bundleDriver();
    const random = new Random(SEED);
    let [kills, withGits, runs] = [0, 0, 0];
    while (kills < RANDOM_KILLS) {
      await crashedRun(driver, runs++, async (trial) => {
        // Counted in points and then in time, so that the kills spread over the run on a machine of any speed.
        const [ms, group] = [random.between(0, 8), kills % 2 === 1];
        let left = kills < RANDOM_KILLS ? random.between(1, 90) : -1;
        const kill = (child) => {
          if (child.exitCode !== null) return;
          trial.run.flag(`dead-${child.pid}`);
          process.kill(group ? -child.pid : child.pid, "SIGKILL");
        };
        const point = await trial.go({ onPoint: (_, child) => --left === 0 && setTimeout(kill, ms, child) });
        if (point) [kills, withGits] = [kills + 1, withGits + Number(group)];
        return point;
      });
    }
    console.log(`${kills} kills, ${withGits} of them with the driver's gits, in ${runs} runs.`);
  },
);
