// What a turn and a replay cost as the plan grows.
import { entriesOf } from "../../src/core/views/history.ts";
import { runView } from "../../src/core/views/run.ts";
import { settingsWith } from "../simulation/fixtures.ts";
import { SHAPES } from "../simulation/shapes.ts";
import { smoothly } from "../simulation/smooth.ts";
import { asStored, replay, World } from "../simulation/world.ts";
import { figure, heading, millis, row } from "./table.ts";

interface Cost {
  events: number;
  microsecondsPerTurn: number;
  replayMs: number;
  viewMs: number;
}

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function measureCore(shape: keyof typeof SHAPES, tasks: number): Cost {
  const perform = smoothly({ task: (id) => 10 + (Number(id.slice(1)) % 7), check: 1, review: 3 });
  const world = new World(SHAPES[shape](tasks), settingsWith({}, ["test"]), perform);
  // The engine words each turn for the history as well.
  world.onTurn = (_, decided) => "events" in decided && entriesOf(world.state, decided.events, world.now);
  const ms = timed(() => world.run());
  if (world.state.ended?.outcome !== "completed") throw new Error(`The ${shape} plan did not complete.`);
  const journal = asStored(world.journal);
  return {
    events: journal.reduce((sum, { events }) => sum + events.length, 0),
    microsecondsPerTurn: (ms * 1000) / journal.length,
    replayMs: timed(() => replay(journal)),
    viewMs: timed(() => runView(world.state, { live: true })),
  };
}

export async function coreCosts(): Promise<void> {
  // Otherwise the first row would pay for the compiler.
  measureCore("chain", 1000);
  heading("Plan", "Tasks", "Events", "One turn", "Replay", "The run's view");
  for (const shape of Object.keys(SHAPES) as (keyof typeof SHAPES)[]) {
    for (const tasks of [1000, 10_000]) {
      const { events, microsecondsPerTurn, replayMs, viewMs } = measureCore(shape, tasks);
      row(
        shape,
        figure(tasks),
        figure(events),
        `${microsecondsPerTurn.toFixed(0)} µs`,
        millis(replayMs),
        millis(viewMs),
      );
    }
  }
}
