// Edits to the plan's files during a run. Finished work stays, whatever they say.
import type { Gate } from "../gates.ts";
import { groupTasks } from "../grouping.ts";
import { lintPlan } from "../lint.ts";
import { isImported, type Plan, type Task } from "../plan.ts";
import { gatesOf, openSteps, type State, taskIds } from "../state.ts";
import type { Outcomes } from "../steps.ts";
import { oneLine } from "../text.ts";
import type { AnswerHandler, Turn } from "../turn.ts";
import { listOwnChecks } from "./approval.ts";

const FIELDS = [
  "title",
  "spec",
  "phase",
  "files",
  "level",
  "size",
  "requires",
  "covers",
  "research",
  "verify",
  "with",
  "optional",
  "done",
] as const;

function meaning(value: unknown): string {
  return JSON.stringify(value ?? null, (key, each) => {
    if (key === "line" || key === "file") return undefined;
    return typeof each === "string" ? each.replace(/\s+/g, " ").trim() : each;
  });
}

function changedFields(before: Task, after: Task): string[] {
  return FIELDS.filter((field) => meaning(before[field]) !== meaning(after[field]));
}

function isFinished(state: State, task: Task): boolean {
  const unit = state.unitOfTask.get(task.id);
  return !!task.origin || (!!unit && (unit.need === "accepted" || unit.commits.length > 0));
}

/** An imported list numbers its items by position, so after an insertion only the titles tell which is which. */
function keepIds(state: State, edited: Plan): Plan {
  const idsByTitle = new Map<string, string[]>();
  for (const { id, title } of state.plan.tasks) idsByTitle.set(title, [...(idsByTitle.get(title) ?? []), id]);
  const ids = new Map(edited.tasks.map((task) => [task.id, idsByTitle.get(task.title)?.shift()]));
  const taken = new Set(ids.values());
  for (const [written, kept] of ids) {
    if (kept) continue;
    const isTaken = (id: string): boolean =>
      taken.has(id) || (state.tasks.has(id) && isFinished(state, state.tasks.get(id) as Task));
    let id = written;
    for (let suffix = 2; isTaken(id); suffix++) id = `${written}-${suffix}`;
    taken.add(id);
    ids.set(written, id);
  }
  const tasks = edited.tasks.map((task) => ({
    ...task,
    id: ids.get(task.id) as string,
    requires: task.requires.map((each) =>
      each.gate === "phase" ? each : { ...each, id: ids.get(each.id) ?? each.id },
    ),
  }));
  return { ...edited, tasks };
}

function revise(state: State, source: Plan): Plan {
  return keepFinished(state, isImported(source) ? keepIds(state, source) : source);
}

function keepFinished(state: State, edited: Plan): Plan {
  const finished = new Map(
    state.plan.tasks.filter((task) => isFinished(state, task)).map((task) => [task.id, task]),
  );
  const written = new Set(edited.tasks.map((task) => task.id));
  const tasks = [
    ...edited.tasks.map((task) => finished.get(task.id) ?? task),
    ...[...finished.values()].filter(({ id }) => !written.has(id)),
  ];
  const used = new Set(tasks.map((task) => task.phase));
  const keptPhases = state.plan.phases.filter(
    ({ id }) => used.has(id) && !edited.phases.some((phase) => phase.id === id),
  );
  return {
    ...edited,
    tasks,
    phases: [...edited.phases, ...keptPhases.map((phase) => ({ ...phase, requires: [] }))],
  };
}

function differences(state: State, plan: Plan): string[] {
  const ids = new Set(plan.tasks.map((task) => task.id));
  const edited: Task[] = [];
  const lines = plan.tasks.flatMap((task) => {
    const before = state.tasks.get(task.id);
    const fields = before ? changedFields(before, task) : [];
    if (before && fields.length === 0) return [];
    edited.push(task);
    return `${before ? "Changed" : "Added"}: ${task.id} ${oneLine(task.title, 100)}${before ? ` (${fields.join(", ")})` : ""}`;
  });
  const parts = (["goal", "requirements", "phases"] as const).filter(
    (part) => meaning(plan[part]) !== meaning(state.plan[part]),
  );
  const commands = listOwnChecks(edited);
  return [
    ...parts.map((part) => `Changed: the ${part}`),
    ...lines,
    ...state.plan.tasks
      .filter(({ id }) => !ids.has(id))
      .map((task) => `Dropped: ${task.id} ${oneLine(task.title, 100)}`),
    ...(commands.length > 0 ? ["Commands:", ...commands] : []),
  ];
}

/** The question to ask, unless the edits change nothing that is still to do. */
export function askAboutEdits(
  turn: Turn,
  edited: NonNullable<Outcomes["preflight"]["edited"]>,
): Omit<Gate, "id"> | undefined {
  const { state } = turn;
  const { digest } = edited;
  const plan = edited.plan && edited.errors.length === 0 ? revise(state, edited.plan) : undefined;
  const changes = plan ? differences(state, plan) : [];
  if (plan && changes.length === 0) {
    turn.emit({ type: "plan-seen", digest, followed: true });
    return undefined;
  }
  // What has finished waits for nothing, so its links cannot close a cycle.
  const unfinished = plan?.tasks.map((task) =>
    isFinished(state, task) ? { ...task, requires: [], with: undefined } : task,
  );
  const errors =
    plan && unfinished
      ? lintPlan({ ...plan, tasks: unfinished }).filter(({ severity }) => severity === "error")
      : edited.errors;
  const sound = plan && errors.length === 0;
  if (sound && state.proposedPlan?.digest !== digest) turn.emit({ type: "plan-proposed", plan, digest });
  const accept = {
    id: "accept",
    label: "Accept the changes",
    detail: "Unfinished tasks follow the new plan. Finished work stays.",
  };
  return {
    kind: "plan-changed",
    question: `The plan's files have changed since approval${sound ? ". Follow them?" : ", and cannot be run as they are."}`,
    detail: (sound
      ? changes
      : errors.map(({ line, message }) => `${line ? `Line ${line}: ` : ""}${message}`)
    ).join("\n"),
    options: [
      ...(sound ? [accept] : []),
      { id: "replan", label: "Replan", detail: "Reads the files again, so edit them first." },
      {
        id: "keep",
        label: "Keep to the approved plan",
        detail: "Leaves the files as they are, and does not follow them.",
      },
      {
        id: "restore",
        label: "Restore the files",
        detail: "Writes the approved plan back, after saving a copy of the edits.",
      },
    ],
    recommended: sound ? "accept" : "replan",
    subject: digest,
  };
}

export const answerEdits: AnswerHandler = (turn, { gate, option }) => {
  const { state } = turn;
  const digest = gate.subject ?? "";
  if (option === "replan") return;
  if (option === "restore") return turn.start({ kind: "restore", units: [], what: "plan", theirs: digest });
  // An amendment or an undo may have added a task while the question was open.
  if (option === "accept") follow(turn, keepFinished(state, state.proposedPlan?.plan as Plan));
  turn.decide(
    "user",
    option === "accept"
      ? `Changed the plan. ${oneLine(gate.detail, 1000)}`
      : "Kept to the approved plan after its files changed.",
  );
  turn.emit({ type: "plan-seen", digest, followed: option === "accept" });
};

function follow(turn: Turn, plan: Plan): void {
  const { state } = turn;
  const tasks = new Map(plan.tasks.map((task) => [task.id, task]));
  const joined = new Set(
    plan.tasks.flatMap((task) => (task.with && !state.unitOfTask.has(task.id) ? task.with : [])),
  );
  const isChanged = (task: Task): boolean => {
    const after = tasks.get(task.id);
    return (
      !isFinished(state, task) && (!after || joined.has(task.id) || changedFields(task, after).length > 0)
    );
  };
  const dropped = [...state.units.values()].filter((unit) => unit.tasks.some(isChanged));
  for (const unit of dropped) turn.interrupt(unit);
  // Questions and steps about a phase were about the old plan's.
  turn.withdraw(gatesOf(state, "drift", "phase-failed", "review-failed", "audit"));
  for (const step of openSteps(state))
    if (step.phase !== undefined) turn.emit({ type: "step-ended", id: step.id });
  const loose = new Set(dropped.flatMap(taskIds));
  const free = plan.tasks.filter(
    (task) => !task.done && (loose.has(task.id) || !state.unitOfTask.has(task.id)),
  );
  turn.emit({
    type: "plan-revised",
    plan,
    dropped: dropped.map((unit) => unit.id),
    groups: groupTasks(plan, free, state.settings),
  });
}
