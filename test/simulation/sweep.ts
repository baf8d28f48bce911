// Runs a range of seeds. This is what is bundled.
import { BrokenRule } from "./rules/rule.ts";
import { Simulation } from "./simulate.ts";

export interface Failure {
  seed: number;
  rule: string;
  /** The seed, the command that replays it, and the run's last turns. */
  explanation: string;
}

export interface Sweep {
  passed: number;
  turns: number;
  events: number;
  /** In how many runs each input, event, step, gate and answer came up. */
  reached: Map<string, number>;
  failures: Failure[];
}

function explain(
  seed: number,
  simulation: Simulation | undefined,
  error: Error,
  turnsShown: number,
): Failure {
  const turns = (simulation?.world.journal ?? [])
    .slice(-turnsShown)
    .map(({ events }) => events.map((event) => JSON.stringify(event).slice(0, 240)).join("\n"));
  const broken = error instanceof BrokenRule;
  const lines = [
    ...turns,
    `Seed ${seed}: ${broken ? error.message : error.stack}`,
    `To run it again: node test/simulation/run.js --from ${seed} --seeds 1`,
  ];
  return {
    seed,
    rule: broken ? error.rule : `nothing throws (${error.message})`,
    explanation: lines.join("\n\n"),
  };
}

export function sweep(from: number, seeds: number, { stopAtFailure = true, turnsShown = 8 } = {}): Sweep {
  const result: Sweep = { passed: 0, turns: 0, events: 0, reached: new Map(), failures: [] };
  for (let seed = from; seed < from + seeds; seed++) {
    let simulation: Simulation | undefined;
    try {
      simulation = new Simulation(seed);
      simulation.run();
    } catch (error) {
      result.failures.push(explain(seed, simulation, error as Error, turnsShown));
      if (stopAtFailure) break;
      continue;
    }
    result.passed++;
    result.turns += simulation.world.journal.length;
    for (const { events } of simulation.world.journal) result.events += events.length;
    for (const each of simulation.observer.reached)
      result.reached.set(each, (result.reached.get(each) ?? 0) + 1);
  }
  return result;
}
