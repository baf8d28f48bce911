// Follows a run's journal as a second process would, and holds every turn to the rules.
import type { Decided, Input } from "../../src/core/decide.ts";
import type { Event } from "../../src/core/events.ts";
import { evolve, initialState } from "../../src/core/evolve.ts";
import { translator } from "../../src/core/language.ts";
import { next } from "../../src/core/next.ts";
import { rebuildSchedule } from "../../src/core/schedule.ts";
import type { State } from "../../src/core/state.ts";
import { runDetail } from "../../src/core/views/detail.ts";
import { degradedBatch, degradedEvidence, degradedReview } from "../../src/core/views/documents.ts";
import { entriesOf } from "../../src/core/views/history.ts";
import { renderReport } from "../../src/core/views/report.ts";
import { runView } from "../../src/core/views/run.ts";
import type { Repository } from "./repository.ts";
import { acceptanceRules } from "./rules/acceptance.ts";
import { consentRules } from "./rules/consent.ts";
import { landingRules } from "./rules/landing.ts";
import { orderRules } from "./rules/order.ts";
import { planningRules } from "./rules/planning.ts";
import { recoveryRules } from "./rules/recovery.ts";
import { type Cause, type EventRule, hold } from "./rules/rule.ts";
import { difference, indexDifference } from "./rules/sameness.ts";
import { spendingRules } from "./rules/spending.ts";
import { checkState } from "./rules/state.ts";
import type { Turn, World } from "./world.ts";

/** The page and the documents cost more than all the rules together, so not every turn renders them. */
const TURNS_PER_DOCUMENT = 64;
const HOLE = /undefined|NaN|\[object|(?<![\w-])-\d+ (?:ms|毫秒)/;

export class Observer {
  /** Each input, event, step, gate and answer that the run has met. */
  readonly reached = new Set<string>();
  private readonly copy: State;
  private readonly rules: EventRule[];
  private turns: number;

  constructor(
    private readonly world: World,
    private readonly repository: Repository,
    seed: number,
  ) {
    const [{ at, events }] = world.journal;
    this.turns = seed;
    this.copy = initialState(events[0], at);
    const accounts = acceptanceRules();
    for (const event of events) {
      accounts(this.copy, event, { at, awake: 0, input: { type: "attach" } });
      this.note(event);
      evolve(this.copy, event, at);
    }
    entriesOf(this.copy, events, at);
    this.rules = [
      ...[landingRules(repository), accounts, orderRules, recoveryRules()],
      ...[spendingRules(), consentRules(this.copy), planningRules],
    ];
  }

  afterTurn(input: Input, decided: Decided): void {
    const { copy } = this;
    const { state, clock } = this.world;
    if ("refusal" in decided) return this.expectSameState("a refusal changes nothing");
    const stale = "step" in input && !next(copy).some(({ id }) => id === input.step);
    hold(!stale || decided.events.length === 0, "what a withdrawn step reports is dropped");
    if (decided.events.length === 0) return;

    const wasEnded = copy.ended;
    const { events } = this.world.journal.at(-1) as Turn;
    const cause = this.causeOf(input);
    this.reached.add(input.type === "request" ? `request ${input.request.type}` : `input ${input.type}`);
    for (const event of events) this.follow(event, cause);
    this.checkEdits(cause);
    checkState(state, this.repository);
    rebuildSchedule(copy);
    const wrong = indexDifference(state, copy);
    hold(!wrong, "the index equals a rebuilt one", wrong);
    for (const { text } of entriesOf(copy, events, clock))
      hold(!HOLE.test(text), "the history has no holes", text);
    const { mode, work, gates } = runView(state, { live: this.world.driven, now: clock });
    hold(work || gates.length > 0 || state.ended || mode === "paused_by_user", "a run that waits says why");
    if (++this.turns % TURNS_PER_DOCUMENT === 0 || (state.ended && !wasEnded)) this.render();
  }

  expectSameState(rule: string): void {
    const found = difference(this.world.state, this.copy);
    hold(!found, rule, found);
  }

  private causeOf(input: Input): Cause {
    const { copy, world } = this;
    const request = input.type === "request" && input.request.type === "answer" ? input.request : undefined;
    const gate = copy.gates.get(request?.gate ?? "");
    if (gate) this.reached.add(`answer ${gate.kind} ${request.option}`);
    return {
      ...{ input, at: world.clock, awake: world.now },
      step: input.type === "outcome" ? copy.steps.get(input.step)?.step : undefined,
      answer: gate && { gate, option: request.option, text: request.text ?? "" },
    };
  }

  private checkEdits({ input, step }: Cause): void {
    if (step?.kind !== "implement" || input.outcome.ending.kind !== "unavailable") return;
    // Degraded mode may have taken the task in that same turn, and goes on from its first task's edits only.
    if (this.copy.unitOfTask.get(step.units[0])?.id !== step.units[0]) return;
    const kept = this.copy.units.get(step.units[0])?.work?.commit;
    hold(kept === input.outcome.change?.work.commit, "an outage keeps the edits so far", step.units[0]);
  }

  private render(): void {
    const { state, clock } = this.world;
    this.expectSameState("the journal gives the same state");
    runDetail(state, { live: true, now: clock });
    hold(
      state.spans.every(({ since, until }) => since <= until),
      "no step ends before it began",
    );
    const units = [...state.units.values()];
    const others = [degradedEvidence, degradedBatch, degradedReview].map((each) =>
      each(translator(state), units),
    );
    for (const text of [renderReport(state), ...others])
      hold(
        !HOLE.test(text),
        "the documents have no holes",
        text.split("\n").find((line) => HOLE.test(line)),
      );
  }

  private note(event: Event): void {
    this.reached.add(`event ${event.type}`);
    if (event.type === "step-started") this.reached.add(`step ${event.step.kind}`);
    if (event.type !== "gate-opened") return;
    this.reached.add(`gate ${event.gate.kind}`);
    for (const { id } of event.gate.options) this.reached.add(`option ${event.gate.kind} ${id}`);
  }

  private follow(event: Event, cause: Cause): void {
    const { copy } = this;
    this.note(event);
    for (const rule of this.rules) rule(copy, event, cause);
    const before = "groups" in event ? [...copy.unitOfTask] : [];
    evolve(copy, event, cause.at);
    for (const [id, was] of before) {
      // A level that came from the plan follows the plan; one that the run raised must stay.
      const raised = was.tasks.every((task) => task.level < was.level);
      hold(!raised || (copy.unitOfTask.get(id) ?? was).level >= was.level, "a level never goes down", id);
    }
  }
}
