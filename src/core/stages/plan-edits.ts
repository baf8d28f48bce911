// Edits to the plan's files.
import type { Gate } from "../gates.ts";
import { isImported, type Plan } from "../plan.ts";
import { describeProblem } from "../plan-faults.ts";
import { differences, ignoredEdits, keepFinished, lintRevision, reusedIds, revise } from "../revision.ts";
import type { EditedPlan } from "../steps.ts";
import { oneLine } from "../text.ts";
import type { AnswerHandler, Turn } from "../turn.ts";
import { follow } from "./follow.ts";
import { planAfresh } from "./fresh-planning.ts";

/** The question to ask, unless the edits change nothing that is still to do. */
export function askAboutEdits(turn: Turn, edited: EditedPlan): Omit<Gate, "id"> | undefined {
  const { state, t } = turn;
  const { digest } = edited;
  const plan = edited.plan && edited.errors.length === 0 ? revise(state, edited.plan) : undefined;
  const written = edited.plan && !isImported(edited.plan) ? edited.plan : undefined;
  const reused = written ? reusedIds(state, written) : [];
  const changes = plan ? [...differences(state, plan), ...(written ? ignoredEdits(state, written) : [])] : [];
  if (plan && changes.length + reused.length === 0) {
    turn.emit({ type: "plan-seen", digest, followed: true });
    return undefined;
  }
  const errors = plan
    ? lintRevision(state, plan).filter(({ severity }) => severity === "error")
    : edited.errors;
  const sound = plan && errors.length + reused.length === 0;
  if (sound && state.proposedPlan?.digest !== digest) turn.emit({ type: "plan-proposed", plan, digest });
  const accept = {
    id: "accept",
    label: "Accept the changes",
    detail: "Unfinished tasks follow the new plan. Finished work stays.",
  };
  return {
    kind: "plan-changed",
    question: sound
      ? t`The plan's files have changed. Follow them?`
      : t`The plan's files have changed, and cannot be run as they are.`,
    detail: (sound ? changes : [...errors.map(describeProblem), ...reused]).join("\n"),
    options: [
      ...(sound ? [accept] : []),
      {
        id: "replan",
        label: "Replan",
        detail: "The planner rewrites the rest, with your edits as its brief.",
        text: { required: false, prompt: "Anything else for the planner (optional)" },
      },
      { id: "recheck", label: "Look again", detail: "For when you have edited them further." },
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
    recommended: sound ? "accept" : "recheck",
    subject: digest,
  };
}

export const answerEdits: AnswerHandler = (turn, { gate, option, text }) => {
  const { state, t } = turn;
  const digest = gate.subject ?? "";
  if (option === "recheck") return;
  if (option === "replan") {
    const request = `The user edited the plan's files, at ${state.source.path}. Carry out what the edits mean.\n${gate.detail}\n${text}`;
    turn.emit({ type: "plan-seen", digest, followed: false });
    return planAfresh(turn, { stage: "draft", request: request.trim(), from: state.planning?.from });
  }
  if (option === "restore") return turn.start({ kind: "restore", units: [], what: "plan", theirs: digest });
  // An amendment or an undo may have added a task while the question was open.
  if (option === "accept") follow(turn, keepFinished(state, state.proposedPlan?.plan as Plan));
  turn.decide(
    "user",
    option === "accept"
      ? t`Changed the plan. ${oneLine(gate.detail, 1000)}`
      : t`Kept to the approved plan after its files changed.`,
  );
  turn.emit({ type: "plan-seen", digest, followed: option === "accept" });
};

/** Agents are held back only for an edit that changes what is still to do. */
export function onEdited(turn: Turn, edited: EditedPlan): void {
  const { clear, ended, planning } = turn.state;
  if (clear && !ended && !planning && askAboutEdits(turn, edited)) turn.emit({ type: "preflight-due" });
}
