import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Simulation } from "./simulate.ts";

const { STEPWELL_SEED, STEPWELL_SEEDS } = process.env;
const first = Number(STEPWELL_SEED ?? 1);
const seeds = Number(STEPWELL_SEEDS ?? (STEPWELL_SEED ? 1 : 400));
const TURNS_SHOWN = 8;

function explain(seed: number, { world }: Simulation, cause: unknown): Error {
  const turns = world.journal
    .slice(-TURNS_SHOWN)
    .map(({ events }) => events.map((event) => JSON.stringify(event).slice(0, 200)).join("\n"));
  const lines = [
    `Seed ${seed}: ${(cause as Error).message}`,
    `To run it again: STEPWELL_SEED=${seed} npx vitest run test/simulation/simulation`,
    "Its last turns:",
  ];
  return new Error([...lines, ...turns].join("\n\n"), { cause });
}

test(`${seeds} random runs from seed ${first} keep every rule`, { timeout: 0 }, async () => {
  for (let seed = first; seed < first + seeds; seed++) {
    const simulation = new Simulation(seed);
    try {
      simulation.run();
    } catch (error) {
      throw explain(seed, simulation, error);
    }
    // The test runner must be able to hear from this process during a long run.
    await setImmediate();
  }
});

test("the language changes a run's words, and nothing that it does", { timeout: 0 }, async () => {
  for (let seed = 1; seed <= 40; seed++) {
    const [english, chinese] = [false, true].map((inChinese) => {
      const simulation = new Simulation(seed, inChinese);
      simulation.run();
      return simulation.world.journal.flatMap(({ events }) => events.map(({ type }) => type));
    });
    expect(chinese, `seed ${seed}`).toEqual(english);
    await setImmediate();
  }
});
