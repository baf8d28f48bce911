// The engine's loop around the real core, with a virtual clock and a journal in memory.
import { type Decided, decide, type Input } from "../../src/core/decide.ts";
import type { Event, RunCreated } from "../../src/core/events.ts";
import { evolve, initialState } from "../../src/core/evolve.ts";
import type { Opening } from "../../src/core/intake.ts";
import { next } from "../../src/core/next.ts";
import type { Plan } from "../../src/core/plan.ts";
import type { Request } from "../../src/core/requests.ts";
import type { Settings } from "../../src/core/settings.ts";
import { createRun } from "../../src/core/stages/approval.ts";
import { emptyPlan } from "../../src/core/stages/intake.ts";
import { askingSteps } from "../../src/core/stages/interruptions.ts";
import type { State } from "../../src/core/state.ts";
import type { Step } from "../../src/core/steps.ts";

export const BASE = "base";

export interface Turn {
  at: number;
  events: Event[];
}

/** How a step will go. It is settled when the step begins, so a restart loses the report and not the effect. */
export interface Flight {
  ms: number;
  report: Input;
  /** Asked for before the step reports. */
  permission?: string;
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
  now = 0;
  state: State;
  /** Whether a process is driving the run. */
  driven = false;
  readonly journal: Turn[];
  onTurn?: (input: Input, decided: Decided) => void;
  private readonly flights = new Map<string, Flight & { due: number }>();

  constructor(
    plan: Plan,
    settings: Settings,
    private readonly perform: Perform,
    opening?: Opening,
  ) {
    const events = createRun(
      {
        ...{ run: "run", branch: "stepwell/run", base: { branch: "main", commit: BASE } },
        ...{
          source: { path: "plan.md", digest: opening ? "" : "0" },
          conventions: [],
          commitStyle: [],
          risks: [],
        },
        ...{ plan: opening ? emptyPlan(opening.goal) : plan, settings, planRisks: [], opening },
      },
      this.now,
    );
    this.journal = [{ at: this.now, events }];
    this.state = replay(this.journal);
  }

  submit(input: Input): Decided {
    const decided = decide(this.state, input, this.now);
    if ("events" in decided && decided.events.length > 0)
      this.journal.push({ at: this.now, events: decided.events });
    this.onTurn?.(input, decided);
    if (this.driven) this.follow();
    return decided;
  }

  request(request: Request): Decided {
    return this.submit({ type: "request", request, unattended: !this.driven });
  }

  attach(): void {
    this.driven = true;
    this.submit({ type: "attach" });
  }

  /** The process ends, by choice or not. */
  detach(): void {
    this.driven = false;
    this.flights.clear();
  }

  restart(): void {
    this.detach();
    this.state = replay(asStored(this.journal));
  }

  /** Moves the clock to the next report. False when nothing can report without a person. */
  advance(): boolean {
    const asking = askingSteps(this.state);
    let soonest: [string, Flight & { due: number }] | undefined;
    for (const entry of this.flights)
      if (!asking.has(entry[0]) && (!soonest || entry[1].due < soonest[1].due)) soonest = entry;
    if (!soonest) return false;
    const [step, flight] = soonest;
    const { permission } = flight;
    this.now = Math.max(this.now, flight.due);
    if (permission) flight.permission = undefined;
    else this.flights.delete(step);
    this.submit(permission ? { type: "permission", step, action: permission } : flight.report);
    return true;
  }

  /** Drives the run as far as it goes without a person. */
  run(): this {
    this.attach();
    while (this.advance());
    return this;
  }

  private follow(): void {
    const wanted = next(this.state);
    for (const [id, { stubborn }] of this.flights)
      if (!stubborn && !wanted.some((step) => step.id === id)) this.flights.delete(id);
    for (const step of wanted) {
      if (this.flights.has(step.id)) continue;
      const flight = this.perform(step, this.state, this.now);
      this.flights.set(step.id, { ...flight, due: this.now + flight.ms });
    }
  }
}
