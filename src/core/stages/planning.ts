// The planner drafts, code lints, a reviewer looks at what is risky, and only a sound plan is offered.

import type { Gate, GateKind, GateOption } from "../gates.ts";
import type { Draft } from "../intake.ts";
import type { Translator } from "../language.ts";
import type { Plan } from "../plan.ts";
import { describeProblem, judgeDraft } from "../plan-faults.ts";
import { compare, differences, lintRevision, revise } from "../revision.ts";
import { criticalPath } from "../schedule.ts";
import { gatesOf, hasGate, openSteps, type Planning } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import { oneLine } from "../text.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";
import { optionLabelled, toOptions } from "./choices.ts";
import { startRole } from "./consulting.ts";
import { follow } from "./follow.ts";
import { isPlanningStep, planAfresh } from "./fresh-planning.ts";
import { askAgain } from "./lifecycle.ts";
import { wasOut } from "./outages.ts";
import { askAboutEdits } from "./replan.ts";

const REVISIONS = 2;

const HOLDS: GateKind[] = [
  "route",
  "plan-unsound",
  "replan",
  "plan-changed",
  "agent-unavailable",
  "check-cannot-run",
  "fault",
];
const REVISE = {
  id: "revise",
  label: "Ask for changes",
  detail: "The planner revises it.",
  text: { required: true, prompt: "What should change" },
};
const DISCARD = { id: "discard", label: "Keep the plan as it was", detail: "Drops the planner's work." };

export function advancePlanning(turn: Turn): void {
  const { state } = turn;
  const { planning } = state;
  if (!planning || hasGate(state, ...HOLDS) || gatesOf(state, "budget").some((gate) => !gate.units)) return;
  if (openSteps(state).some((step) => isPlanningStep(step) || step.kind === "restore")) return;
  if (planning.stage === "read") turn.start({ kind: "read-plan", units: [] });
  else if (planning.stage === "write") turn.start({ kind: "write-plan", units: [] });
  else if (planning.stage === "review") startRole(turn, "reviewer", { kind: "review-plan" });
  else startRole(turn, "planner", { kind: "plan", purpose: planning.purpose });
}

/** `from` is the gate that led here, to be asked again if the new plan does not settle it. */
export function beginReplan(turn: Turn, request: string, from?: Gate): void {
  // Edits that the user made to the files come first, or the planner's version would bury them.
  planAfresh(turn, { stage: "read", request, from });
}

export function beginOptimising(turn: Turn): void {
  const request = [
    "Optimise this imported plan, whose order is mostly just the order in which it was written.",
    "Give each task its files, a check that proves it, its level, its size and only its true dependencies, so that as many as possible can run at once.",
    "Keep every task under its id. Their titles and text are kept for you, so repeat only the headings and fields.",
  ].join(" ");
  turn.emit({ type: "planning-began", stage: "draft", purpose: "revise", request, optimising: true });
}

export function replanFrom(turn: Turn, gate: Gate, text: string): void {
  beginReplan(turn, [text, gate.question, gate.detail].filter(Boolean).join("\n\n"), gate);
}

export function onPlanRead(turn: Turn, _step: Step, { edited }: Outcomes["read-plan"]): void {
  const { state } = turn;
  const question = edited && askAboutEdits(turn, edited);
  // Before approval there is nothing to lose by following: the approval gate comes next.
  if (question && state.approvedAt === undefined && state.proposedPlan?.digest === edited.digest) {
    follow(turn, state.proposedPlan.plan);
    turn.emit({ type: "plan-seen", digest: edited.digest, followed: true });
    turn.emit({ type: "risks-noted", risks: edited.warnings });
  } else if (question) return turn.ask(question);
  turn.emit(
    state.planning?.request === undefined
      ? { type: "planning-ended" }
      : { type: "planning-moved", stage: "draft" },
  );
}

export function onDrafted(turn: Turn, step: Step<"plan">, { ending, reading }: Outcomes["plan"]): void {
  const { state, t } = turn;
  if (wasOut(turn, step.agent, ending)) return;
  const result = ending.kind === "result" ? ending.result : undefined;
  const draft = judgeDraft(
    state,
    result?.plan ?? "",
    reading,
    ending.kind === "result" ? (ending.result.reason ?? "") : ending.message,
  );
  const routes = state.planning?.route === undefined ? toOptions(result?.routes ?? []) : [];
  turn.emit({ type: "plan-drafted", draft });
  if (routes.length < 2) return weigh(turn);
  const recommended = (optionLabelled(routes, result?.recommended) ?? routes[0])?.id;
  const gate: Omit<Gate, "id"> = {
    kind: "route",
    question: t`There is more than one way to do this. Which route?`,
    detail: routes
      .map(({ label, detail, risk, effort, when }) =>
        [
          label,
          detail,
          risk && t`Risk: ${risk}`,
          effort && t`Effort: ${effort}`,
          when && t`Choose it when: ${when}`,
        ]
          .filter(Boolean)
          .join("\n  "),
      )
      .join("\n"),
    options: [
      ...routes,
      {
        id: "other",
        label: "Another route",
        detail: "Describe it in your own words.",
        text: { required: true, prompt: "The route to take" },
      },
    ],
    recommended,
    reason: result?.reason,
  };
  if (state.approvedAt === undefined && state.intake?.delegated)
    takeRoute(turn, gate, recommended as string, "", "stepwell");
  else turn.ask(gate);
}

function takeRoute(
  turn: Turn,
  gate: Omit<Gate, "id">,
  option: string,
  text: string,
  by: "user" | "stepwell",
): void {
  const { t } = turn;
  const chosen = option === "other" ? undefined : gate.options.find(({ id }) => id === option);
  const route = t.labelled([chosen?.label, chosen?.detail, text]);
  turn.decide(by, t`Took the route: ${route}`, { question: gate.question });
  // The draft follows the recommended route, so only another one needs a new draft.
  const drafted = option === gate.recommended && !text && !!turn.state.planning?.draft?.plan;
  turn.emit({ type: "route-chosen", route, drafted });
  if (drafted) weigh(turn);
}

export const answerRoute: AnswerHandler = (turn, { gate, option, text }) =>
  takeRoute(turn, gate, option, text, "user");

export function problemsOf(t: Translator, { errors, dropped, warnings }: Draft): string[] {
  return [
    ...errors,
    ...dropped.map((id) => t`Requirement ${id} is dropped: no task has it under “covers”.`),
    ...warnings,
  ];
}

/** Decides what becomes of the latest draft. */
function weigh(turn: Turn): void {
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
  // New commands come with a new plan, so not even `--yes` approves it.
  turn.emit({
    type: "plan-drafted",
    draft: { ...(state.planning?.draft as Draft), plan, warnings: risks, dropped: [] },
  });
  const changes = differences(state, revise(state, plan));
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
  turn.emit(
    turn.state.planning
      ? { type: "planning-moved", stage: "write" }
      : { type: "planning-began", stage: "write", purpose: "plan" },
  );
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
  turn.emit({
    type: "planning-began",
    stage: "draft",
    purpose,
    request: [request, text].filter(Boolean).join("\n\n") || undefined,
    from,
    draft,
    problems,
    optimising,
  });
};

export function onPlanWritten(
  turn: Turn,
  _step: Step,
  { path, digest, files, replaced }: Outcomes["write-plan"],
): void {
  if (replaced) {
    const text = turn.t`You edited the plan's files while the planner worked. Those edits are not in this plan; they are saved in ${replaced}`;
    turn.emit({ type: "noted", text, units: [] });
    turn.emit({ type: "risks-noted", risks: [text, ...turn.state.planRisks], notes: turn.state.planNotes });
  }
  const from = turn.state.planning?.from;
  turn.emit({ type: "plan-seen", digest, followed: true, path, files });
  // A unit that the new plan changed has started afresh, and a phase is judged again. Only an untouched unit still fails.
  const unit = turn.state.units.get(from?.units?.[0] ?? "");
  endPlanning(turn, unit?.startedAt === undefined ? undefined : from);
}

function endPlanning(turn: Turn, from: Gate | undefined): void {
  turn.emit({ type: "planning-ended" });
  const stands = (id: string): boolean =>
    turn.state.units.get(id)?.need === "implement" && !turn.state.units.get(id)?.step;
  if (from && (from.units ?? []).every(stands)) askAgain(turn, from);
}
