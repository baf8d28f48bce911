// One random run, in three acts: a person who does anything, nobody at all, and then a calm in which it must finish.
import assert from "node:assert/strict";
import { next } from "../../src/core/next.ts";
import { isAtRest } from "../../src/core/views/run.ts";
import { Observer } from "./observer.ts";
import { anyAnswer, anyRequest, helpfulAnswer } from "./person.ts";
import { randomOpening } from "./planners.ts";
import { randomPlan, randomSettings } from "./plans.ts";
import { Random } from "./random.ts";
import { Surroundings } from "./surroundings.ts";
import { World } from "./world.ts";

/** Above what the ladders allow one task, and far below what a loop without a bound reaches. */
const DISPATCHES_PER_TASK = 150;
const MOST_TURNS = 20_000;

export class Simulation {
  readonly world: World;
  private readonly random: Random;
  private readonly surroundings: Surroundings;
  private readonly observer: Observer;

  constructor(seed: number, chinese = seed % 4 === 0) {
    this.random = new Random(seed);
    const plan = randomPlan(this.random);
    if (chinese) plan.title = "计划";
    this.surroundings = new Surroundings(this.random, plan);
    const settings = randomSettings(this.random);
    const opening = this.random.chance(0.25) ? randomOpening(this.random) : undefined;
    if (chinese && opening?.goal) opening.goal = "把它做出来。";
    this.world = new World(plan, settings, (...step) => this.surroundings.perform(...step), opening);
    this.observer = new Observer(this.world, this.surroundings.repository);
    this.world.onTurn = (_, decided) => this.observer.afterTurn(decided);
  }

  run(): void {
    const relentless = this.random.chance(0.3);
    if (!relentless || this.random.chance(0.3)) this.meddle();
    if (relentless) this.surroundings.troubles.narrow();
    this.leaveAlone();
    this.finish();
    this.restart();
  }

  private restart(): void {
    this.world.restart();
    this.observer.expectSameState("a replay gives the same state");
  }

  private meddle(): void {
    const { random, world, surroundings } = this;
    const rate = (): number => random.pick([0, 0.01, 0.04, 0.12]);
    const [requests, restarts, edits, moves] = [rate(), rate() / 2, rate() / 2, rate() / 4];
    const [haste, whim, stays] = [random.pick([0.05, 0.5]), random.pick([0.3, 1]), random.chance(0.6)];
    for (let left = random.between(0, 30 + 20 * world.state.tasks.size); left > 0; left--) {
      const { state } = world;
      if (random.chance(edits)) {
        surroundings.editPlan();
        // Only a preflight sees the edit.
        if (random.chance(0.7)) world.detach();
      }
      if (random.chance(moves)) surroundings.moveBranch();
      if (random.chance(restarts)) this.restart();
      if (world.driven && isAtRest(state, stays)) world.detach();
      const idle = !world.driven || !world.advance();
      const gates = [...world.state.gates.values()];
      if (gates.length > 0 && random.chance(idle ? 0.7 : haste)) {
        const gate = random.pick(gates);
        if (random.chance(0.6)) surroundings.repository.broken = undefined;
        world.request(random.chance(whim) ? anyAnswer(random, gate) : helpfulAnswer(gate));
      }
      if (random.chance(idle ? requests * 4 : requests)) world.request(anyRequest(random, world.state));
      if (idle && (state.paused || state.ended?.outcome === "failed") && random.chance(0.4))
        world.request({ type: "resume" });
      if (!world.driven && random.chance(0.6)) world.attach();
      else if (world.driven && random.chance(0.02))
        world.submit({ type: "tick", steps: next(world.state).map(({ id }) => id), ms: 30_000 });
      if (world.state.ended && world.state.ended.outcome !== "failed") left -= 5;
    }
  }

  private leaveAlone(): void {
    const { random, world } = this;
    const { tasks, phases, usage } = world.state;
    const most =
      usage.dispatches +
      DISPATCHES_PER_TASK * (Math.max(tasks.size, world.state.intake ? 20 : 0) + phases.size);
    if (!world.driven) world.attach();
    for (let turns = 0; world.advance(); turns++) {
      assert(world.state.usage.dispatches <= most && turns < MOST_TURNS, "left alone, a run comes to rest");
      // No restart may reset a bound.
      if (random.chance(0.01)) {
        this.restart();
        world.attach();
      }
    }
  }

  private finish(): void {
    const { world, surroundings } = this;
    surroundings.troubles.over = true;
    surroundings.repository.broken = undefined;
    for (let turns = 0; !world.state.ended || world.state.ended.outcome === "failed"; turns++) {
      assert(turns < MOST_TURNS / 10, "once nothing goes wrong, a run completes");
      const [gate] = world.state.gates.values();
      if (world.state.ended || world.state.paused) world.request({ type: "resume" });
      else if (gate) world.request(helpfulAnswer(gate));
      else world.advance();
    }
    while (world.advance());
  }
}
