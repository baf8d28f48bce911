// Follows a run's journal as a second process would, and holds every turn to the rules.
import assert from "node:assert/strict";
import type { Decided } from "../../src/core/decide.ts";
import type { Event } from "../../src/core/events.ts";
import { evolve } from "../../src/core/evolve.ts";
import { translator } from "../../src/core/language.ts";
import { next } from "../../src/core/next.ts";
import { rebuildSchedule } from "../../src/core/schedule.ts";
import type { State } from "../../src/core/state.ts";
import { degradedBatch, degradedEvidence, degradedReview } from "../../src/core/views/documents.ts";
import { entriesOf } from "../../src/core/views/history.ts";
import { renderReport } from "../../src/core/views/report.ts";
import { runView } from "../../src/core/views/run.ts";
import { EventRules } from "./event-rules.ts";
import type { Repository } from "./repository.ts";
import { checkState, describeIndex, describeState } from "./state-rules.ts";
import { asStored, replay, type World } from "./world.ts";

/** The documents cost more than all the other rules together, so not every turn renders them. */
const TURNS_PER_REPORT = 8;

export class Observer {
  private readonly copy: State;
  private readonly rules: EventRules;

  constructor(
    private readonly world: World,
    repository: Repository,
  ) {
    this.copy = replay(asStored(world.journal));
    this.rules = new EventRules(repository);
  }

  afterTurn(decided: Decided): void {
    const { copy } = this;
    const { state, now, journal } = this.world;
    if ("refusal" in decided) return this.expectSameState("a refusal changes nothing");
    const events = asStored(decided.events);
    for (const event of events) this.follow(event);
    checkState(state);
    rebuildSchedule(copy);
    assert.equal(describeIndex(state), describeIndex(copy), "the index equals a rebuilt one");
    const shown = (each: State): string => JSON.stringify([next(each), runView(each, { live: true })]);
    assert.equal(shown(state), shown(copy), "the journal gives the same view and the same steps");
    entriesOf(copy, events, now);
    if (state.ended || journal.length % TURNS_PER_REPORT === 0) {
      renderReport(state);
      for (const render of [degradedEvidence, degradedBatch, degradedReview])
        render(translator(state), [...state.units.values()]);
    }
  }

  expectSameState(rule: string): void {
    assert.equal(describeState(this.world.state), describeState(this.copy), rule);
  }

  private follow(event: Event): void {
    const { copy } = this;
    this.rules.check(copy, event);
    const before = "groups" in event ? [...copy.unitOfTask] : [];
    evolve(copy, event, this.world.now);
    for (const [id, was] of before) {
      // A level that came from the plan follows the plan; one that the run raised must stay.
      const raised = was.tasks.every((task) => task.level < was.level);
      const level = copy.unitOfTask.get(id)?.level ?? was.level;
      assert(!raised || level >= was.level, `a level never goes down (${id})`);
    }
  }
}
