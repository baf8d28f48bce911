// What becomes of the planner's draft: code lints it, a reviewer looks at what is risky, and only a sound one is offered.
import type { GateOption } from "../gates.ts";
import type { Draft } from "../intake.ts";
import type { Translator } from "../language.ts";
import type { Plan } from "../plan.ts";
import { describeProblem } from "../plan-faults.ts";
import { compare, differences, lintRevision, revise } from "../revision.ts";
import { criticalPath } from "../schedule.ts";
import type { Planning } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import { oneLine } from "../text.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";
import { follow } from "./follow.ts";
import { beginPlanning } from "./fresh-planning.ts";
import { wasOut } from "./outages.ts";
import { endPlanning } from "./planning.ts";

const REVISIONS = 2;

const REVISE = {
  id: "revise",
  label: "Ask for changes",
  detail: "The planner revises it.",
  text: { required: true, prompt: "What should change" },
};
const DISCARD = { id: "discard", label: "Keep the plan as it was", detail: "Drops the planner's work." };

function problemsOf(t: Translator, { errors, dropped, warnings }: Draft): string[] {
  return [
    ...errors,
    ...dropped.map((id) => t`Requirement ${id} is dropped: no task has it under “covers”.`),
    ...warnings,
  ];
}

/** Decides what becomes of the latest draft. */
export function weigh(turn: Turn): void {
  const planning = turn.state.planning as Planning;
  const draft = planning.draft as Draft;
  const problems = problemsOf(turn.t, draft);
  if (problems.length > 0 && planning.revisions < REVISIONS)
    return turn.emit({ type: "draft-returned", problems });
  if (!draft.plan || draft.errors.length + draft.dropped.length > 0) return askUnsound(turn, draft);
  const risky = revise(turn.state, draft.plan).tasks.some(
    (task) => task.level >= "L2" && !turn.state.unitOfTask.get(task.id)?.commits.length,
  );
  if (risky && !planning.passedReview) turn.emit({ type: "planning-moved", stage: "review" });
  else offer(turn, draft.plan, draft.warnings);
}

export function onPlanReviewed(
  turn: Turn,
  step: Step<"review-plan">,
  { ending }: Outcomes["review-plan"],
): void {
  const { t } = turn;
  if (wasOut(turn, step.agent, ending)) return;
  const { draft, revisions } = turn.state.planning as Planning;
  const { plan, warnings } = draft as Required<Draft>;
  if (ending.kind !== "result")
    return offer(turn, plan, [
      ...warnings,
      t`The plan is high-risk, and its reviewer gave no usable result.`,
    ]);
  const { findings } = ending.result;
  const lines = findings.map(({ severity, task, message }) =>
    task
      ? t`The plan's reviewer, ${t.word(severity)}, on task ${task}: ${message}`
      : t`The plan's reviewer, ${t.word(severity)}: ${message}`,
  );
  const has = (wanted: string): boolean => findings.some(({ severity }) => severity === wanted);
  if ((has("critical") || has("important")) && revisions < REVISIONS)
    turn.emit({ type: "draft-returned", problems: lines, passedReview: !has("critical") });
  else if (has("critical")) askOverruled(turn, lines);
  else offer(turn, plan, [...warnings, ...lines]);
}

function askOverruled(turn: Turn, findings: string[]): void {
  const { t } = turn;
  const goOn = {
    id: "go-on",
    label: t`Go on despite them`,
    detail: t`The findings become risks, and the report shows your waiver.`,
  };
  askAboutDraft(turn, findings, [goOn]);
}

function askAboutDraft(turn: Turn, problems: string[], more: GateOption[]): void {
  turn.ask({
    kind: "plan-unsound",
    question: turn.t`The planner could not make a sound plan. ${oneLine(problems[0] ?? "", 300)}`,
    detail: problems.join("\n"),
    options: [
      {
        ...REVISE,
        id: "retry",
        label: "Try again",
        text: { required: false, prompt: "A hint for the planner (optional)" },
      },
      ...more,
      turn.state.plan.tasks.length > 0 ? DISCARD : STOP,
    ],
    recommended: "retry",
  });
}

function askUnsound(turn: Turn, draft: Draft): void {
  const { t } = turn;
  const { errors, dropped } = draft;
  const without = {
    id: "drop",
    label: t`Go on without ${t.some(dropped)}`,
    detail: "Takes them off the requirements, and logs that you did.",
    risk: "The result will lack them.",
  };
  askAboutDraft(turn, problemsOf(t, draft), errors.length === 0 ? [without] : []);
}

function offer(turn: Turn, plan: Plan, risks: string[]): void {
  const { state, t } = turn;
  if (state.approvedAt === undefined) return adoptPlan(turn, plan, risks);
  // New commands come with a new plan, so not even `--yes` approves it. It is kept as it is shown: a task
  // that is undone before the answer must not take up an edit that was ignored.
  const revised = revise(state, plan);
  turn.emit({
    type: "plan-drafted",
    draft: { ...(state.planning?.draft as Draft), plan: revised, warnings: risks, dropped: [] },
  });
  const changes = differences(state, revised);
  turn.ask({
    kind: "replan",
    question: t`The planner has rewritten the rest of the plan. Follow it?`,
    detail: [
      ...(changes.length > 0 ? changes : [t`Nothing changes.`]),
      ...risks.map((risk) => t`Risk: ${risk}`),
    ].join("\n"),
    options: [
      { id: "accept", label: "Follow it", detail: "Allows the commands shown to run. Finished work stays." },
      REVISE,
      DISCARD,
    ],
    recommended: "accept",
  });
}

export function adoptPlan(turn: Turn, plan: Plan, risks: string[]): void {
  const { state, t } = turn;
  const revised = revise(state, plan);
  const [changes, before] = [
    state.plan.tasks.length > 0 ? compare(state, revised).changes : [],
    criticalPath(state),
  ];
  follow(turn, revised);
  const gain = t`The critical path goes from ${before} to ${criticalPath(state)}, where a medium task weighs 3. No item was lost.`;
  turn.emit({
    type: "risks-noted",
    risks,
    notes: state.planning?.optimising ? [gain, ...changes] : changes,
  });
  if (state.planning) turn.emit({ type: "planning-moved", stage: "write" });
  else beginPlanning(turn, { stage: "write", purpose: "plan" });
}

export const answerDraft: AnswerHandler = (turn, { gate, option, text }) => {
  const { t } = turn;
  const { draft, purpose, request, from, optimising } = turn.state.planning as Planning;
  const { plan, dropped, warnings } = draft as Required<Draft>;
  if (option === "discard") return endPlanning(turn, from);
  if (option === "accept") {
    turn.decide("user", t`Replanned. ${oneLine(gate.detail, 1000)}`);
    return adoptPlan(turn, plan, warnings);
  }
  if (option === "go-on") {
    turn.waive(t`Went on, although: ${oneLine(gate.detail, 1000)}`);
    return offer(turn, plan, [...warnings, ...gate.detail.split("\n")]);
  }
  if (option === "drop") {
    turn.waive(t`Dropped the requirement ${t.some(dropped, 50)}.`);
    const kept = { ...plan, requirements: plan.requirements.filter(({ id }) => !dropped.includes(id)) };
    const lint = (each: Plan): string[] =>
      lintRevision(turn.state, revise(turn.state, each)).map(describeProblem);
    const [before, after] = [lint(plan), lint(kept)];
    const left = warnings.filter((warning) => after.includes(warning) || !before.includes(warning));
    turn.emit({
      type: "plan-drafted",
      draft: { ...(draft as Draft), plan: kept, dropped: [], warnings: left },
    });
    return weigh(turn);
  }
  const problems = gate.kind === "plan-unsound" ? gate.detail.split("\n") : problemsOf(t, draft as Draft);
  beginPlanning(turn, {
    stage: "draft",
    purpose,
    request: [request, text].filter(Boolean).join("\n\n") || undefined,
    from,
    draft,
    problems,
    optimising,
  });
};
