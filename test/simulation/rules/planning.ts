// What a new version of the plan may do to a run.
import { answered, type EventRule, hold } from "./rule.ts";

export const planningRules: EventRule = (state, event, cause) => {
  if (event.type !== "plan-revised") return;
  const tasks = new Map(event.plan.tasks.map((task) => [task.id, task]));
  hold(tasks.size === event.plan.tasks.length, "a plan's ids are distinct");
  hold(
    state.approvedAt === undefined ||
      answered(cause, "replan", "accept") ||
      answered(cause, "plan-changed", "accept"),
    "an approved plan changes only with a person's consent",
  );
  for (const task of event.plan.tasks) {
    const earlier = new Set([task]);
    for (const each of earlier) {
      const links = each.requires.flatMap(({ id, gate }) => (gate !== "phase" && tasks.get(id)) || []);
      hold(!links.includes(task), "a plan has no cycle, even through finished work", task.id);
      for (const link of links) earlier.add(link);
    }
  }
  for (const unit of state.units.values()) {
    if (unit.commits.length === 0 && unit.need !== "accepted") continue;
    hold(!event.dropped.includes(unit.id), "finished work outlives any new plan", unit.id);
    for (const { id, spec } of unit.tasks)
      hold(tasks.get(id)?.spec === spec, "finished work outlives any new plan", id);
  }
  const byPlanner = cause.step?.kind !== "read-plan" && cause.answer?.gate.kind !== "plan-changed";
  if (!byPlanner) return;
  for (const { id, title, done } of event.plan.tasks) {
    const ticked = [...state.plan.tasks, ...state.sourceTasks.values()].some(
      (task) => task.done && (task.title === title || task.id === id),
    );
    hold(!done || ticked, "a planner's tick is no evidence", id);
  }
  const owed = state.plan.tasks.length > 0 ? state.plan.requirements : (state.intake?.requirements ?? []);
  for (const { id } of owed) {
    const waived = state.decisions.some(({ waiver, summary }) => waiver && summary.includes(id));
    hold(
      waived || event.plan.requirements.some((each) => each.id === id),
      "a planner drops no requirement",
      id,
    );
  }
};
