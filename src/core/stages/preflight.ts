// What must be clear before any agent edits anything. Findings are dealt with one at a time, in order.

import type { Gate, GateKind } from "../gates.ts";
import { type Translator, translator } from "../language.ts";
import { gatesOf, hasGate, openSteps, type State } from "../state.ts";
import type { BranchMove, Outcomes, Step, WorkspaceFinding } from "../steps.ts";
import { oneLine, shortCommit, some } from "../text.ts";
import type { AnswerHandler, Turn } from "../turn.ts";
import { describeResults, isRed, nameCommands, projectChecks } from "./commands.ts";
import { startRole } from "./consulting.ts";
import { askAboutEdits } from "./plan-edits.ts";
import { noticeExpiry } from "./research.ts";

type Question = Omit<Gate, "id">;

const KINDS: GateKind[] = ["branch-moved", "plan-changed", "repository-busy", "stack-unhealthy", "workspace"];
const LOOK_AGAIN = {
  id: "recheck",
  label: "Look again",
  detail: "For when you have sorted it out yourself.",
};
const PAUSE = { id: "pause", label: "Pause the run", detail: "It looks again when you resume." };

export function isPreflightStep({ kind }: Step): boolean {
  return kind === "preflight" || kind === "research" || kind === "restore" || kind === "adopt";
}

/** `again` looks even while a finding's gate is open, since the user may have cleared it by hand. */
export function startPreflight(turn: Turn, again = false): void {
  const { state } = turn;
  const steps = openSteps(state);
  if (steps.some(isPreflightStep) || (!again && hasGate(state, ...KINDS))) return;
  if (state.refreshing) {
    if (!hasGate(state, "role-failed", "agent-unavailable", "budget", "fault"))
      startRole(turn, "researcher", { kind: "research", purpose: "refresh" });
    return;
  }
  const intended = steps.flatMap((step) => (step.kind === "publish" ? step.tip : []));
  turn.start({ kind: "preflight", units: [], ours: [state.published?.branchAt ?? [], intended].flat() });
}

export function onPreflight(turn: Turn, _step: Step, outcome: Outcomes["preflight"]): void {
  const { state, t } = turn;
  const { moved, edited, busy, unhealthyStack, findings } = outcome;
  const high = findings.find(({ grade, key }) => grade === "HIGH" && !state.waived.has(key));
  // The files are about to be written anew, from a plan that the user has just accepted.
  const rewriting = state.planning?.stage === "write";
  const first = (moved && aboutMove(state, moved)) || (edited && !rewriting && askAboutEdits(turn, edited));
  if (!first && noticeExpiry(turn)) return turn.withdraw(gatesOf(state, ...KINDS));
  const question =
    first ||
    (busy && obstacle("repository-busy", busy)) ||
    (unhealthyStack && !state.waived.has(unhealthyStack) && obstacle("stack-unhealthy", unhealthyStack)) ||
    (high && aboutWorkspace(t, high)) ||
    undefined;
  turn.withdraw(
    gatesOf(state, ...KINDS).filter(
      ({ kind, subject }) => kind !== question?.kind || subject !== question.subject,
    ),
  );
  if (question) return turn.ask(question);
  turn.emit({ type: "preflight-cleared", findings });
  publish(turn, true);
}

/** `anyway` also brings back a branch that was deleted, or left behind while it was checked out. */
export function publish(turn: Turn, anyway = false): void {
  const { state } = turn;
  if (
    (state.published?.tip === state.tip && !anyway) ||
    openSteps(state).some(({ kind }) => kind === "publish")
  )
    return;
  turn.start({ kind: "publish", units: [], tip: state.tip, branchAt: state.published?.branchAt });
}

export function onPublished(turn: Turn, step: Step<"publish">, { branch }: Outcomes["publish"]): void {
  if (branch === "foreign" && !turn.state.ended) turn.emit({ type: "preflight-due" });
  else
    turn.emit({ type: "published", tip: step.tip, branchAt: branch === "moved" ? step.tip : step.branchAt });
}

function aboutMove(state: State, { theirs, summary }: BranchMove, refusal?: string): Question {
  const t = translator(state);
  return {
    kind: "branch-moved",
    question:
      refusal ?? t`Someone else moved ${state.branch}, to ${shortCommit(theirs)}. Keep their commits?`,
    detail: summary,
    options: [
      {
        id: "accept",
        label: "Accept them",
        detail: "Runs the checks on them, then builds on them.",
        when: "You made them on purpose.",
      },
      {
        id: "go-back",
        label: "Go back",
        detail: "Saves their commits under a ref, and puts the branch back.",
      },
      LOOK_AGAIN,
      PAUSE,
    ],
    recommended: refusal ? "go-back" : "accept",
    subject: theirs,
  };
}

function obstacle(kind: "repository-busy" | "stack-unhealthy", text: string): Question {
  const goOn = {
    id: "go-on",
    label: "Go on anyway",
    detail: "Builds on that branch as it is.",
    risk: "This run inherits its faults.",
  };
  const options = [LOOK_AGAIN, ...(kind === "stack-unhealthy" ? [goOn] : []), PAUSE];
  return { kind, question: oneLine(text, 400), detail: text, options, recommended: "recheck", subject: text };
}

function aboutWorkspace(t: Translator, finding: WorkspaceFinding): Question {
  const take = {
    id: "take",
    label: "Take the changes into the run",
    detail: "Copies them onto the run's branch, through the checks. Your own files stay as they are.",
    when: "The plan builds on them.",
  };
  return {
    kind: "workspace",
    question: oneLine(finding.text, 400),
    detail: t`${finding.text}\n\nTo clean up first: ${finding.steps}`,
    options: [
      {
        id: "go-on",
        label: "Go on",
        detail: "Leaves things as they are.",
        risk: "Delivery may meet a conflict.",
      },
      ...(finding.uncommitted ? [take] : []),
      { id: "clean-up", label: "Clean up first", detail: t`Pauses the run. ${finding.steps}` },
      PAUSE,
    ],
    recommended: "clean-up",
    reason: t`It costs least now, before any work rests on it.`,
    subject: JSON.stringify({ key: finding.key, uncommitted: finding.uncommitted }),
  };
}

export const answerPreflight: AnswerHandler = (turn, { gate, option }) => {
  const { state, t } = turn;
  const subject = gate.subject ?? "";
  if (option === "pause" || option === "clean-up") return turn.emit({ type: "run-paused" });
  if (option === "go-back")
    return turn.start({ kind: "restore", units: [], what: "branch", theirs: subject });
  if (option === "accept") {
    const branchAt = state.published?.branchAt ?? state.base.commit;
    return turn.start({
      kind: "adopt",
      units: [],
      theirs: subject,
      tip: state.tip,
      branchAt,
      checks: projectChecks(state, "all"),
    });
  }
  if (option === "recheck") return;
  const { key, uncommitted = [] } =
    gate.kind === "workspace"
      ? (JSON.parse(subject) as Pick<WorkspaceFinding, "key" | "uncommitted">)
      : { key: subject };
  turn.emit({ type: "waived", keys: [key] });
  turn.decide(
    "user",
    option === "take"
      ? t`Took uncommitted changes to ${t.some(uncommitted)} into the run.`
      : t`Went on, although: ${gate.question}`,
  );
  if (option !== "take") return;
  const spec = `The user's uncommitted changes to ${some(uncommitted, 20)} are in the folder. Keep what they mean.`;
  turn.addTask(
    { origin: "adopt", title: t`Take in uncommitted changes`, spec, level: "L0" },
    { first: true, from: { uncommitted } },
  );
};

export function onRestored(
  turn: Turn,
  step: Step<"restore">,
  { savedAs, refusal }: Outcomes["restore"],
): void {
  const { t } = turn;
  if (refusal) turn.emit({ type: "noted", text: refusal, units: [] });
  else
    turn.decide("user", t`Put the ${t.word(step.what)} back. What had replaced it is saved as ${savedAs}.`);
}

export function onAdopted(turn: Turn, step: Step<"adopt">, outcome: Outcomes["adopt"]): void {
  const { state, t } = turn;
  const refuse = (why: string, summary: string): void =>
    turn.ask(
      aboutMove(
        state,
        { theirs: step.theirs, summary },
        t`The commits on ${state.branch} cannot be accepted: ${why}.`,
      ),
    );
  if ("conflicts" in outcome)
    return refuse(t`they conflict with work that has landed`, outcome.conflicts.join("\n"));
  const red = outcome.results.filter(isRed);
  if (red.length > 0) return refuse(t`${nameCommands(red, t)} fails on them`, describeResults(red));
  // These were started from the old tip.
  for (const { id, kind } of openSteps(state))
    if (kind === "land" || kind === "verify" || kind === "publish") turn.callOff(id);
  turn.emit({ type: "checked", purpose: "landing", units: [], results: outcome.results, atTip: true });
  turn.emit({ type: "tip-adopted", tip: outcome.head, theirs: step.theirs });
  turn.decide(
    "user",
    t`Accepted commits that someone else put on the branch, up to ${shortCommit(step.theirs)}. They were checked, not reviewed.`,
  );
}
