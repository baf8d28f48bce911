// The engine's loop around the real core, with a virtual clock and a journal in memory.
import { type Decided, decide, type Input } from "../../src/core/decide.ts";
import type { Event, RunCreated } from "../../src/core/events.ts";
import { evolve, initialState } from "../../src/core/evolve.ts";
import { next } from "../../src/core/next.ts";
import type { Plan } from "../../src/core/plan.ts";
import type { Request } from "../../src/core/requests.ts";
import type { Settings } from "../../src/core/settings.ts";
import { createRun } from "../../src/core/stages/approval.ts";
import { askingSteps } from "../../src/core/stages/interruptions.ts";
import type { State } from "../../src/core/state.ts";
import { roleOf, type Step } from "../../src/core/steps.ts";

export const BASE = "base";
const TICK_MS = 30_000;

export interface Turn {
  at: number;
  events: Event[];
}

/** How a step will go. It is settled when the step begins, so a restart loses the report and not the effect. */
export interface Flight {
  ms: number;
  report: Input;
  /** What the step tells or asks before it reports. */
  asides?: Input[];
  /** What it has used, should it be stopped. */
  spent?: Input;
  /** It reports even after it was told to stop. */
  stubborn?: boolean;
}

export type Perform = (step: Step, state: State, now: number) => Flight;

export function asStored<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

export function replay(journal: Turn[]): State {
  const [first] = journal as [Turn];
  const state = initialState(first.events[0] as RunCreated, first.at);
  for (const { at, events } of journal) for (const event of events) evolve(state, event, at);
  return state;
}

export class World {
  /** Time for which the machine has been awake. */
  now = 0;
  /** Whether the engine's ticks are sent. */
  ticks = false;
  state: State;
  /** Whether a process is driving the run. */
  driven = false;
  readonly journal: Turn[];
  /** What becomes of events on their way to the journal. */
  store = (events: Event[]): Event[] => events;
  onTurn?: (input: Input, decided: Decided) => void;
  private skew = 0;
  private tickDue = 0;
  private readonly flights = new Map<string, Flight & { step: Step; due: number }>();

  constructor(
    plan: Plan,
    settings: Settings,
    private readonly perform: Perform,
    fields: Partial<RunCreated> = {},
  ) {
    const events = createRun(
      {
        ...{ run: "run", branch: "stepwell/run", base: { branch: "main", commit: BASE } },
        ...{ source: { path: "plan.md", digest: "0" }, conventions: [], commitStyle: [] },
        ...{ plan, settings, risks: [], planRisks: [], ...fields },
      },
      this.now,
    );
    this.journal = [{ at: this.now, events: asStored(events) }];
    this.state = replay(this.journal);
  }

  /** What the machine's clock says. */
  get clock(): number {
    return this.now + this.skew;
  }

  /** To the core, a sleep is a jump forward. */
  jumpClock(ms: number): void {
    this.skew += ms;
    for (const flight of this.flights.values())
      if (flight.step.kind === "wait") flight.due = this.now + this.leftToWait(flight.step);
  }

  submit(input: Input): Decided {
    const decided = decide(this.state, input, this.clock);
    if ("events" in decided && decided.events.length > 0)
      this.journal.push({ at: this.clock, events: this.store(decided.events) });
    this.onTurn?.(input, decided);
    if (this.driven) this.follow("events" in decided ? decided.events : []);
    return decided;
  }

  request(request: Request): Decided {
    return this.submit({ type: "request", request, unattended: !this.driven });
  }

  attach(): void {
    this.driven = true;
    this.tickDue = this.now + TICK_MS;
    this.submit({ type: "attach" });
  }

  /** The process ends, by choice or not. */
  detach(): void {
    this.driven = false;
    this.flights.clear();
  }

  restart(): void {
    this.detach();
    this.state = replay(this.journal);
  }

  /** Moves the clock to the next report. False when nothing can report without a person. */
  advance(): boolean {
    const asking = askingSteps(this.state);
    const moving = [...this.flights.values()].filter(({ step }) => !asking.has(step.id));
    if (moving.length === 0) return false;
    const flight = moving.reduce((soonest, each) => (each.due < soonest.due ? each : soonest));
    const timed = this.ticks
      ? moving.filter(({ step }) => roleOf(step) && this.state.steps.has(step.id))
      : [];
    if (timed.length > 0 && this.tickDue < flight.due) {
      this.now = Math.max(this.now, this.tickDue);
      this.tickDue = this.now + TICK_MS;
      this.submit({ type: "tick", steps: timed.map(({ step }) => step.id), ms: TICK_MS });
      return true;
    }
    this.now = Math.max(this.now, flight.due);
    const aside = flight.asides?.shift();
    if (!aside) this.flights.delete(flight.step.id);
    this.submit(aside ?? flight.report);
    return true;
  }

  /** Drives the run as far as it goes without a person. */
  run(): this {
    this.attach();
    while (this.advance());
    return this;
  }

  private leftToWait({ since, until }: Step<"wait">): number {
    return this.clock < since ? 0 : Math.max(0, until - this.clock);
  }

  private follow(events: Event[]): void {
    const wanted = next(this.state);
    for (const [id, flight] of this.flights) {
      const restarted = events.some((event) => event.type === "step-restarted" && event.id === id);
      if (!restarted && (flight.stubborn || wanted.some((step) => step.id === id))) continue;
      // Until what it has used is reported, the step is not begun again.
      if (flight.spent)
        Object.assign(flight, { report: flight.spent, asides: [], stubborn: true, due: this.now });
      else this.flights.delete(id);
    }
    for (const step of wanted) {
      if (this.flights.has(step.id)) continue;
      const flight = this.perform(step, this.state, this.clock);
      const ms = step.kind === "wait" ? this.leftToWait(step) : flight.ms;
      this.flights.set(step.id, { ...flight, step, due: this.now + ms });
    }
  }
}
