// One random run, in three acts: a person who does anything, nobody at all, and then a calm in which it must finish.
import { gatesOf } from "../../src/core/state.ts";
import { isAtRest } from "../../src/core/views/run.ts";
import { randomBeginning } from "./beginnings.ts";
import { Observer } from "./observer.ts";
import { anyAnswer, anyRequest, helpfulAnswer, RARE_GATES } from "./person.ts";
import { Random } from "./random.ts";
import { hold } from "./rules/rule.ts";
import { Surroundings } from "./surroundings.ts";
import { asStored, World } from "./world.ts";

/** Above what the ladders allow one task, and far below what a loop without a bound reaches. */
const DISPATCHES_PER_TASK = 150;
const MOST_TURNS = 20_000;

function frozen<Value extends object>(value: Value): Value {
  for (const key in value) if (value[key] && typeof value[key] === "object") frozen(value[key]);
  return Object.freeze(value);
}

export class Simulation {
  readonly world: World;
  private readonly random: Random;
  private readonly surroundings: Surroundings;
  readonly observer: Observer;

  constructor(seed: number, chinese = seed % 4 === 0) {
    this.random = new Random(seed);
    const { plan, settings, fields, planned } = randomBeginning(this.random, chinese);
    this.surroundings = new Surroundings(this.random, planned);
    this.world = new World(plan, settings, (...step) => this.surroundings.perform(...step), fields);
    frozen(this.world.journal[0]);
    this.world.ticks = true;
    // Frozen, so that a core which changed an event after writing it would throw.
    this.world.store = (events) => frozen(asStored(events));
    this.observer = new Observer(this.world, this.surroundings.repository, seed);
    this.world.onTurn = (input, decided) => this.observer.afterTurn(input, decided);
  }

  run(): void {
    const relentless = this.random.chance(0.3);
    if (!relentless || this.random.chance(0.3)) this.meddle();
    if (relentless) {
      this.approve();
      this.surroundings.troubles.narrow();
    }
    this.leaveAlone();
    // The gate at the top of a ladder is open only now.
    for (const gate of [...this.world.state.gates.values()]) this.world.request(anyAnswer(this.random, gate));
    if (this.random.chance(0.1)) this.world.request({ type: "resume", yes: true });
    this.finish();
    // A finished run can be delivered, amended, commented on or undone.
    for (let left = this.random.pick([0, 0, 3]); left > 0; left--) {
      if (this.random.chance(0.3)) this.world.request({ type: "deliver", how: "merge" });
      this.world.request(anyRequest(this.random, this.world.state));
      this.finish();
    }
    if (this.random.chance(0.05)) this.world.submit({ type: "report-failed", message: "The disk is full." });
    this.restart();
  }

  private restart(): void {
    this.world.restart();
    this.observer.expectSameState("a replay gives the same state");
  }

  private upsetClock(): void {
    const { random, world } = this;
    const ms = random.pick([1000, 3_600_000, 400 * 86_400_000]);
    world.jumpClock(random.pick([ms, -ms]));
  }

  private expirePermission(): void {
    const [step, action] = gatesOf(this.world.state, "permission")[0]?.subject?.split("\n") ?? [];
    if (step && action) this.world.submit({ type: "permission-expired", step, action });
  }

  private meddle(): void {
    const { random, world, surroundings } = this;
    const rate = (): number => random.pick([0, 0.01, 0.04, 0.12]);
    const [requests, restarts, edits, moves] = [rate(), rate() / 2, rate() / 2, rate() / 4];
    const jumps = rate();
    const [haste, whim, stays] = [random.pick([0.05, 0.5]), random.pick([0.3, 1]), random.chance(0.6)];
    for (let left = random.between(0, 30 + 20 * world.state.tasks.size); left > 0; left--) {
      const { state } = world;
      if (random.chance(edits)) {
        surroundings.editPlan();
        const edited = surroundings.edited(state);
        if (random.chance(0.4)) world.detach();
        else if (edited && world.driven && random.chance(0.8)) world.submit({ type: "edited", edited });
      }
      if (random.chance(moves)) surroundings.moveBranch();
      if (random.chance(jumps)) this.upsetClock();
      if (random.chance(restarts)) this.restart();
      if (world.driven && isAtRest(state, stays)) world.detach();
      const idle = !world.driven || !world.advance();
      const gates = [...world.state.gates.values()];
      if (gates.length > 0 && random.chance(idle ? 0.7 : haste)) {
        const gate = random.pick(gates);
        if (random.chance(0.6)) surroundings.repository.broken = undefined;
        world.request(
          random.chance(RARE_GATES.includes(gate.kind) ? 1 : whim)
            ? anyAnswer(random, gate)
            : helpfulAnswer(gate),
        );
      }
      if (random.chance(idle ? requests * 4 : requests)) world.request(anyRequest(random, world.state));
      if (idle && (state.paused || state.ended?.outcome === "failed") && random.chance(0.4))
        world.request({ type: "resume" });
      if (!world.driven && random.chance(0.6)) world.attach();
      else if (world.driven && random.chance(0.1)) this.expirePermission();
      if (world.state.ended && world.state.ended.outcome !== "failed") left -= 5;
    }
  }

  /** Gets past the first gate, which would otherwise be as far as many runs get alone. */
  private approve(): void {
    for (const gate of gatesOf(this.world.state, "before-implementation"))
      this.world.request(helpfulAnswer(gate));
  }

  private leaveAlone(): void {
    const { random, world } = this;
    const { tasks, phases, usage } = world.state;
    const most =
      usage.dispatches +
      DISPATCHES_PER_TASK * (Math.max(tasks.size, world.state.intake ? 20 : 0) + phases.size);
    if (!world.driven) world.attach();
    for (let turns = 0; world.advance(); turns++) {
      hold(world.state.usage.dispatches <= most && turns < MOST_TURNS, "left alone, a run comes to rest");
      if (random.chance(0.01)) this.upsetClock();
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
      hold(turns < MOST_TURNS / 10, "once nothing goes wrong, a run completes");
      const [gate] = world.state.gates.values();
      if (world.state.ended || world.state.paused) world.request({ type: "resume" });
      else if (gate) world.request(helpfulAnswer(gate));
      else world.advance();
    }
    while (world.advance());
  }
}
