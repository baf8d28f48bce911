// Calling the roles that work on the run as a whole, not on a unit.
import type { Role } from "../settings.ts";
import { hasFreeJob } from "../state.ts";
import type { StepDraft } from "../steps.ts";
import { STOP, type Turn } from "../turn.ts";
import { withinBudget } from "./budgets.ts";
import { agentFor, available } from "./outages.ts";

type RoleStep = {
  [Kind in "analyse" | "research" | "plan" | "review-plan"]: Omit<
    Extract<StepDraft, { kind: Kind }>,
    "agent" | "tip" | "units"
  >;
};

/** If the budget, an outage or the limit on jobs is in the way, a gate, a wait or another step's end brings the next turn. */
export function startRole(turn: Turn, role: Role, fields: RoleStep[keyof RoleStep]): void {
  // While the preflight holds the other steps back, they take up no job.
  const free = hasFreeJob(turn.state) || turn.state.refreshing;
  const agent = free && withinBudget(turn) && available(turn, agentFor(turn.state, role));
  if (agent) turn.start({ ...fields, units: [], tip: turn.state.tip, agent });
}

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
