// Calling the roles that work on the run as a whole, not on a unit.

import { listAgents } from "../listings.ts";
import type { Role } from "../settings.ts";
import { hasFreeJob } from "../state.ts";
import type { StepDraft } from "../steps.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";
import { withinBudget } from "./budgets.ts";
import { cancel } from "./lifecycle.ts";
import { agentFor, available } from "./outages.ts";

type RoleStep = {
  [Kind in "analyse" | "research" | "plan" | "review-plan"]: Omit<
    Extract<StepDraft, { kind: Kind }>,
    "agent" | "tip" | "units"
  >;
};

/** If the budget, an outage or the limit on jobs is in the way, a gate, a wait or another step's end brings the next turn. */
export function startRole(turn: Turn, role: Role, fields: RoleStep[keyof RoleStep]): void {
  if (askAboutAgents(turn)) return;
  // While the preflight holds the other steps back, they take up no job.
  const free = hasFreeJob(turn.state) || turn.state.refreshing;
  const agent = free && withinBudget(turn) && available(turn, agentFor(turn.state, role));
  if (agent) turn.start({ ...fields, units: [], tip: turn.state.tip, agent });
}

/** These roles work before the plan is approved, so a program that came with the repository is approved by itself. */
function askAboutAgents(turn: Turn): boolean {
  const { state, t } = turn;
  if (
    !state.foreignAgents ||
    state.settings.preapproved ||
    state.approvedAt !== undefined ||
    state.waived.has("agents")
  )
    return false;
  turn.ask({
    kind: "agents",
    question: t`This repository's settings name programs to run as agents. Start them?`,
    detail: listAgents(t, state.settings).join("\n"),
    options: [
      { id: "approve", label: "Approve", detail: t`They run with your rights.` },
      { id: "cancel", label: "Cancel", detail: "Ends the run. Nothing has been changed." },
    ],
  });
  return true;
}

export const answerAgents: AnswerHandler = (turn, { option }) =>
  option === "cancel" ? cancel(turn) : turn.emit({ type: "waived", keys: ["agents"] });

export function askRoleFailed(turn: Turn, role: "analyst" | "researcher", message: string): void {
  const { t } = turn;
  const without =
    role === "analyst"
      ? t`Takes your request as it stands, and asks nothing more.`
      : t`Goes on with no new research.`;
  turn.ask({
    kind: "role-failed",
    question: t`The ${t.word(role)} gave no usable result.`,
    detail: message,
    options: [
      { id: "retry", label: "Try again", detail: t`Calls the ${t.word(role)} once more.` },
      { id: "go-on", label: "Go on without it", detail: without },
      STOP,
    ],
    recommended: "retry",
    subject: role,
  });
}
