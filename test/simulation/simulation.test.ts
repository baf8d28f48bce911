import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { CORE, loadSimulation, plant } from "./bundle.js";
import { catchFault, FAULTS } from "./faults.js";
import { Simulation } from "./simulate.ts";

const SEEDS = 1000;
const CHUNK = 100;

/** The names in one of the core's unions, read from its source, so that a new one cannot be forgotten here. */
function namesIn(file, from, pattern) {
  const text = fs.readFileSync(path.join(CORE, file), "utf8");
  const names = [...text.match(from)[0].matchAll(pattern)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(5);
  return names;
}

test(`${SEEDS} random runs keep every rule, and meet every event, step, gate and request`, {
  timeout: 0,
}, async () => {
  const { sweep } = await loadSimulation();
  const met = new Set();
  for (let from = 1; from <= SEEDS; from += CHUNK) {
    const { failures, reached } = sweep(from, CHUNK);
    if (failures[0]) throw new Error(failures[0].explanation);
    for (const name of reached.keys()) met.add(name);
    // The test runner must be able to hear from this process during a long run.
    await setImmediate();
  }

  const types = /type: "([a-z-]+)"/g;
  const all = [
    ...namesIn("events.ts", /.*/s, types).map((name) => `event ${name}`),
    ...namesIn("requests.ts", /.*/s, types).map((name) => `request ${name}`),
    ...namesIn("gates.ts", /GateKind =.*?;/s, /"([a-z-]+)"/g).map((name) => `gate ${name}`),
    ...namesIn("steps.ts", /interface StepFields.*?\n\}/s, /^ {2}"?([a-z-]+)"?:/gm).map(
      (name) => `step ${name}`,
    ),
  ];
  expect(all.filter((name) => !met.has(name))).toEqual([]);
});

test("the language changes a run's words, and nothing that it does", { timeout: 0 }, async () => {
  for (let seed = 1; seed <= 25; seed++) {
    const [english, chinese] = [false, true].map((inChinese) => {
      const simulation = new Simulation(seed, inChinese);
      simulation.run();
      return simulation.world.journal.flatMap(({ events }) => events.map(({ type }) => type));
    });
    expect(chinese, `seed ${seed}`).toEqual(english);
    await setImmediate();
  }
});

test("every planted fault still applies to the core", () => {
  for (const fault of FAULTS)
    expect(plant(fault), fault.name).not.toBe(fs.readFileSync(path.join(CORE, fault.file), "utf8"));
  expect(() => plant({ file: "next.ts", from: "no such text", to: "" })).toThrow("no longer applies");
});

// `node test/simulation/run.js --faults` plants them all.
const firstOfEachArea = FAULTS.filter((fault, index) => fault.area !== FAULTS[index - 1]?.area);
test.each(firstOfEachArea)("a fault planted in $area is caught: $name", { timeout: 0 }, async (fault) => {
  expect((await catchFault(fault))?.rule).toMatch(/^(?!nothing throws)./);
});
