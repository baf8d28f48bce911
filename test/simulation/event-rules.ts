// What must hold at the moment of an event. These rules read the plan and the repository, never the index.
import assert from "node:assert/strict";
import type { Event } from "../../src/core/events.ts";
import { declaredOverlap } from "../../src/core/inspection/paths.ts";
import type { Dependency } from "../../src/core/plan.ts";
import { declaredFiles, isSettled, type State, type Unit, unitOf } from "../../src/core/state.ts";
import type { Step } from "../../src/core/steps.ts";
import { type Change, REFUSED, type Repository } from "./repository.ts";

export class EventRules {
  private readonly reviewed = new Set<Change>();
  private readonly signed = new Set<Change>();
  private readonly landed = new Set<Change>();
  private readonly blind = new Set<string>();
  private lastEnded?: Step;

  constructor(private readonly repository: Repository) {}

  /** `state` is as it was before the event. */
  check(state: State, event: Event): void {
    switch (event.type) {
      case "step-started":
        return event.step.kind === "implement"
          ? mayStart(state, unitOf(state, event.step.units[0]))
          : undefined;
      case "step-ended":
        this.lastEnded = state.steps.get(event.id)?.step;
        return assert(this.lastEnded, "a step ends once");
      case "reviewed": {
        const work =
          this.lastEnded?.kind === "review" && this.lastEnded.units[0] === event.unit && this.lastEnded.work;
        if (work && event.pass === "final" && event.findings.every(({ severity }) => severity !== "critical"))
          this.reviewed.add(this.repository.changeOf(work));
        return;
      }
      case "checks-excused":
        for (const command of event.commands)
          if (state.atTip.get(command)?.output === REFUSED) this.blind.add(command);
        return;
      case "gate-closed":
        return this.noteAnswer(state, event);
      case "landed":
        for (const { unit, commit } of event.commits) this.mayLand(unitOf(state, unit), commit);
        return this.mayBecomeTip(state, event.commits.at(-1)?.commit as string, true);
      case "tip-adopted":
        return this.mayBecomeTip(state, event.tip, false);
      case "level-raised":
        return assert(event.level > unitOf(state, event.unit).level, "a level never goes down");
    }
  }

  private noteAnswer(state: State, { id, option }: Extract<Event, { type: "gate-closed" }>): void {
    const gate = state.gates.get(id);
    assert(gate, "a gate closes once");
    for (const { work } of gate.units?.map((unit) => unitOf(state, unit)) ?? []) {
      if (work && option === "accept") this.reviewed.add(this.repository.changeOf(work));
      if (work && gate.kind === "sign-off" && option === "approve")
        this.signed.add(this.repository.changeOf(work));
    }
  }

  private mayLand(unit: Unit, commit: string): void {
    const change = this.repository.changes(commit).at(-1) as Change;
    assert(!this.landed.has(change), `nothing lands twice (${unit.id})`);
    this.landed.add(change);
    const vanished = this.repository.candidates.get(commit)?.results.some((result) => result.vanished);
    const meant = unit.undoes || unit.attempt?.tampering.some((each) => each.listed);
    assert(!vanished || meant || this.reviewed.has(change), `no test vanishes unnoticed (${unit.id})`);
    assert(!isSettled(unit), `a task that is accepted or skipped lands nothing (${unit.id})`);
    assert(
      unit.level < "L2" || this.reviewed.has(change),
      `L2 work lands only after its review (${unit.id})`,
    );
    assert(
      unit.level < "L3" || this.signed.has(change),
      `L3 work lands only after its sign-off (${unit.id})`,
    );
  }

  private mayBecomeTip(state: State, commit: string, keepsAll: boolean): void {
    const { repository } = this;
    const checked = repository.candidates.get(commit);
    assert(checked, "the tip moves only to a commit that was checked");
    assert(
      checked.results.every(({ status }) => status === "passed" || status === "already-failing"),
      "the tip moves only to a commit whose checks showed no new failure",
    );
    assert(!keepsAll || repository.beyond(state.tip, commit).length === 0, "a landing loses nothing");
    for (const { command, paths, when } of state.settings.commands.checks) {
      if (paths || when === "phase" || state.excuses.get(command) === "dormant") continue;
      // Whoever goes on past a broken machine has chosen checks that see nothing.
      if (this.blind.has(command)) continue;
      const planned = checked.planned.find((check) => check.command === command);
      const known = repository.faults(state.tip, command);
      assert(
        planned?.excuse === "dormant" ||
          repository.faults(commit, command).every((fault) => known.includes(fault)),
        `no bad work reaches the tip (${command})`,
      );
    }
  }
}

function allows(state: State, unit: Unit, { id, gate }: Dependency): boolean {
  if (gate === "phase") return state.phases.get(Number(id))?.handedOff !== false;
  const other = state.unitOfTask.get(id);
  if (!other || other === unit || isSettled(other)) return true;
  return gate === "checkpoint" && other.commits.length > 0 && other.level < "L2";
}

function mayStart(state: State, unit: Unit): void {
  assert(
    state.clear && state.approvedAt !== undefined,
    "no agent edits before approval and a clear preflight",
  );
  assert(!isSettled(unit), `a task that is accepted or skipped gets no implementer (${unit.id})`);
  if (unit.startedAt !== undefined) return;
  // One holds all that is left, and added tasks stand outside the plan's order.
  const ordered = unit.kind === "whole" ? [] : unit.tasks.filter((task) => !task.origin);
  for (const task of ordered) {
    const phases = state.phases.get(task.phase)?.phase.requires ?? [];
    for (const each of [
      ...task.requires,
      ...phases.map((id): Dependency => ({ id: `${id}`, gate: "phase" })),
    ])
      assert(allows(state, unit, each), `a task waits for its dependencies (${task.id} for ${each.id})`);
  }
  for (const other of state.units.values()) {
    const unlanded = other.startedAt !== undefined && !isSettled(other) && other.commits.length === 0;
    const writes = other.need !== "revalidate" && other.need !== "review-landed";
    const shared = declaredFiles(other).some((one) =>
      declaredFiles(unit).some((file) => declaredOverlap(one, file)),
    );
    assert(!(unlanded && writes && shared), `two tasks do not hold one file (${unit.id}, ${other.id})`);
  }
}
