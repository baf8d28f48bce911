// The tip moves only to a tree on which the checks showed no new failure, and loses nothing.
import { isSettled, type State, type Unit, unitOf, verifyOf } from "../../../src/core/state.ts";
import { type Change, REFUSED, type Repository } from "../repository.ts";
import { answered, type EventRule, hold } from "./rule.ts";

export function landingRules(repository: Repository): EventRule {
  const [reviewed, specified, signed, landed, agreed] = Array.from({ length: 5 }, () => new Set<Change>());
  const blind = new Set<string>();
  const tips = new Set<string>();

  function mayLand(state: State, unit: Unit, commit: string, tip: string): void {
    const change = repository.changes(commit).at(-1) as Change;
    const results = repository.candidates.get(tip)?.results ?? [];
    hold(!landed.has(change), "nothing lands twice", unit.id);
    landed.add(change);
    hold(!change.unfit, "what the output gate or a hook refused never lands", unit.id);
    const meant = unit.undoes || unit.attempt?.tampering.some((each) => each.listed);
    const vanished = results.some((result) => result.vanished);
    hold(!vanished || meant || reviewed.has(change), "no test vanishes unnoticed", unit.id);
    hold(
      !change.tampers || reviewed.has(change),
      "a change to the tests lands only after its review",
      unit.id,
    );
    hold(
      !change.gamed || agreed.has(change),
      "a pass that rests on changed tests needs someone's consent",
      unit.id,
    );
    hold(!isSettled(unit), "a task that is accepted or skipped lands nothing", unit.id);
    hold(unit.level < "L2" || reviewed.has(change), "L2 work lands only after its review", unit.id);
    hold(unit.level < "L3" || signed.has(change), "L3 work lands only after its sign-off", unit.id);
    const ran = (command: string): boolean =>
      results.some((result) => result.command === command) ||
      // The user may replace a command while it runs.
      state.replacements.some(({ by }) => by.includes(command));
    for (const task of unit.tasks)
      hold(verifyOf(state, task).every(ran), "a task lands only after its own checks", task.id);
  }

  function mayBecomeTip(state: State, commit: string): void {
    const checked = repository.candidates.get(commit);
    hold(checked, "the tip moves only to a commit that was checked");
    hold(
      checked.results.every(({ status }) => status === "passed" || status === "already-failing"),
      "the tip moves only to a commit whose checks showed no new failure",
    );
    for (const { command, paths, when } of state.settings.commands.checks) {
      // Whoever goes on past a broken machine has chosen checks that see nothing.
      if (paths || when === "phase" || state.excuses.get(command) === "dormant" || blind.has(command))
        continue;
      const planned = checked.planned.find((check) => check.command === command);
      const known = repository.faults(state.tip, command);
      const old = repository.faults(commit, command).every((fault) => known.includes(fault));
      hold(planned?.excuse === "dormant" || old, "no bad work reaches the tip", command);
    }
    tips.add(commit);
  }

  return (state, event, cause) => {
    const { step } = cause;
    switch (event.type) {
      case "reviewed": {
        if (step?.kind !== "review" || step.units[0] !== event.unit || !step.work) return;
        const change = repository.changeOf(step.work);
        if (event.blocking.length > 0) return;
        if (step.focus === "specification") specified.add(change);
        else if (unitOf(state, event.unit).level < "L2" || specified.has(change)) reviewed.add(change);
        return;
      }
      case "decision-logged":
        if (event.decision.by === "reviewer" && step?.kind === "review" && step.work)
          agreed.add(repository.changeOf(step.work));
        return;
      case "checks-excused":
        for (const command of event.commands)
          if (state.atTip.get(command)?.output === REFUSED) blind.add(command);
        return;
      case "gate-closed":
        if (!event.option) return;
        for (const { work } of cause.answer?.gate.units?.map((id) => unitOf(state, id)) ?? []) {
          if (work && event.option === "accept") reviewed.add(repository.changeOf(work));
          if (work && answered(cause, "sign-off", "approve")) signed.add(repository.changeOf(work));
          if (work && answered(cause, "changed-tests", "agree")) agreed.add(repository.changeOf(work));
        }
        return;
      case "landed": {
        const tip = event.commits.at(-1)?.commit as string;
        for (const { unit, commit } of event.commits) mayLand(state, unitOf(state, unit), commit, tip);
        hold(repository.beyond(state.tip, tip).length === 0, "a landing loses nothing");
        return mayBecomeTip(state, tip);
      }
      case "tip-adopted":
        return mayBecomeTip(state, event.tip);
      case "step-started":
        if (event.step.kind !== "publish") return;
        return hold(
          tips.has(event.step.tip) || event.step.tip === state.base.commit,
          "the branch moves only to a tip",
        );
      case "gate-opened":
        if (event.gate.kind !== "branch-moved") return;
        return hold(
          repository.foreign.has(event.gate.subject as string),
          "the run's own move of its branch is never taken for someone else's",
        );
    }
  };
}
