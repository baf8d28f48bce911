// `node test/simulation/run.js [--from 1] [--seeds 100000] [--reach]`, or `--faults` to plant faults in the core.
import { parseArgs } from "node:util";
import { loadSimulation } from "./bundle.js";
import { catchFault, FAULTS } from "./faults.js";

const CHUNK = 1000;

const { values } = parseArgs({
  options: {
    from: { type: "string", default: "1" },
    seeds: { type: "string", default: "100000" },
    /** How many of a failing run's last turns to show. */
    turns: { type: "string", default: "8" },
    reach: { type: "boolean" },
    faults: { type: "boolean" },
  },
});

function whole(name) {
  if (!/^[1-9]\d*$/.test(values[name]))
    throw new Error(`--${name} takes a whole number above 0, not “${values[name]}”.`);
  return Number(values[name]);
}

async function runSeeds(first, seeds, turnsShown) {
  const { sweep } = await loadSimulation();
  const total = { passed: 0, turns: 0, events: 0 };
  const [broken, reached] = [new Map(), new Map()];
  for (let from = first; from < first + seeds; from += CHUNK) {
    const size = Math.min(CHUNK, first + seeds - from);
    const result = sweep(from, size, { stopAtFailure: false, turnsShown });
    for (const { seed, rule, explanation } of result.failures) {
      if (!broken.has(rule)) console.log(`${explanation}\n`);
      broken.set(rule, [...(broken.get(rule) ?? []), seed]);
    }
    for (const name in total) total[name] += result[name];
    for (const [name, runs] of result.reached) reached.set(name, (reached.get(name) ?? 0) + runs);
    const seconds = Math.round(process.cpuUsage().user / 1e6);
    console.log(
      `Seeds ${first} to ${from + size - 1}: ${total.passed} passed, with ${total.turns} turns and ${total.events} events, in ${seconds} s of CPU`,
    );
  }
  if (values.reach)
    for (const name of [...reached.keys()].sort())
      console.log(`${String(reached.get(name)).padStart(7)} ${name}`);
  for (const [rule, failed] of broken)
    console.log(`Broken in ${failed.length}: ${rule}. Seeds ${failed.slice(0, 10).join(", ")}`);
  return broken.size === 0;
}

async function runFaults() {
  let caught = 0;
  for (const fault of FAULTS) {
    const failure = await catchFault(fault);
    if (failure) caught++;
    console.log(
      `${fault.area}: ${fault.name}\n  ${failure ? `seed ${failure.seed}: ${failure.rule}` : "SURVIVED"}`,
    );
  }
  console.log(`${caught} of ${FAULTS.length} planted faults were caught.`);
  return caught === FAULTS.length;
}

const passed = values.faults
  ? await runFaults()
  : await runSeeds(whole("from"), whole("seeds"), whole("turns"));
process.exitCode = passed ? 0 : 1;
