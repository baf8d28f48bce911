// What code can find wrong with a planner's draft.

import type { Draft } from "./intake.ts";
import { translator } from "./language.ts";
import { lintPlan } from "./lint.ts";
import type { Plan, PlanReading, Problem, Requirement } from "./plan.ts";
import { ignoredEdits, lintRevision, reusedIds, revise } from "./revision.ts";
import { sourceItemOf } from "./source-items.ts";
import type { State } from "./state.ts";

export function describeProblem({ file, line, message }: Problem): string {
  return `${file ? `${file}: ` : ""}${line ? `Line ${line}: ` : ""}${message}`;
}

export function judgeDraft(
  state: State,
  text: string,
  reading: PlanReading | undefined,
  excuse: string,
): Draft {
  const t = translator(state);
  if (!reading)
    return { text, errors: [t`No plan was returned. ${excuse}`.trim()], dropped: [], warnings: [] };
  const first = state.plan.tasks.length === 0;
  // The requirements are the user's: a planner may add to them, but cannot reword one or leave one out.
  const owed: Requirement[] = first ? (state.intake?.requirements ?? []) : state.plan.requirements;
  const added = reading.plan.requirements.filter(({ id }) => !owed.some((each) => each.id === id));
  const optimising = state.planning?.optimising;
  const written = new Set(reading.plan.tasks.map(({ id }) => id));
  const absent = optimising ? state.plan.tasks.filter(({ id }) => !written.has(id)) : [];
  const firstPhase = reading.plan.phases[0]?.id ?? 1;
  const untouched = absent
    .filter(({ done }) => done)
    .map((task) => ({ ...task, phase: firstPhase, requires: [], with: undefined }));
  const plan: Plan = {
    ...reading.plan,
    format: "stepwell",
    goal: state.intake?.goal || state.plan.goal || reading.plan.goal,
    requirements: [...owed, ...added],
    carried: state.plan.carried,
    tasks: [...untouched, ...reading.plan.tasks].map((task) => {
      const known = state.tasks.get(task.id);
      const same = known && (optimising || known.title === task.title);
      // Nor is a planner's tick evidence.
      const done = !!(same ? known : sourceItemOf(state, task))?.done;
      return { ...task, done, ...(known && optimising && { title: known.title, spec: known.spec }) };
    }),
  };
  const whole = revise(state, plan);
  const linted = new Set(lintPlan(reading.plan).map(({ message }) => message));
  const problems = [
    ...reading.problems.filter(({ message }) => !linted.has(message)),
    ...lintRevision(state, whole),
  ];
  const ofSeverity = (wanted: Problem["severity"]): string[] =>
    problems.filter(({ severity }) => severity === wanted).map(describeProblem);

  const coveredBy = ({ tasks }: Plan): Set<string> =>
    new Set(tasks.filter((task) => !task.optional).flatMap((task) => task.covers));
  const [covered, coveredBefore] = [coveredBy(whole), coveredBy(state.plan)];
  const cited = new Set(state.research?.decisions.map(({ id }) => id));
  return {
    text,
    plan,
    errors: [
      ...ofSeverity("error"),
      ...absent
        .filter(({ done }) => !done)
        .map(({ id, title }) => t`Task ${id} (${title}) is lost. Keep every task.`),
      ...reusedIds(state, plan),
    ],
    dropped: owed
      .filter(
        ({ id, priority }) =>
          priority !== "could" &&
          !covered.has(id) &&
          (priority === "must" || !whole.tasks.some((task) => task.covers.includes(id))) &&
          (first || coveredBefore.has(id)),
      )
      .map(({ id }) => id),
    warnings: [
      ...ofSeverity("warning"),
      ...ignoredEdits(state, plan),
      ...plan.tasks.flatMap((task) =>
        task.research
          .filter((id) => !cited.has(id))
          .map((id) => t`Task ${task.id} cites “${id}”, which is no research decision.`),
      ),
    ],
  };
}
