import type { AgentEnding } from "../results.ts";
import type { AgentSpec, Role } from "../settings.ts";
import { openSteps, type State } from "../state.ts";
import { oneLine } from "../text.ts";
import { type AnswerHandler, STOP, type Turn } from "../turn.ts";

const LONGEST_BACKOFF_MS = 30 * 60_000;
const LONGEST_WAIT_MS = 24 * 3_600_000;

export function agentFor(state: State, role: Role): AgentSpec {
  const { agents } = state.settings;
  return agents.roles[role] ?? agents.default;
}

/** With the clock put back to before an outage began, its end could be years away, so the agent is tried again. */
function isOut({ state, at }: Turn, agent: string): boolean {
  const outage = state.outages.get(agent);
  return !!outage && outage.since <= at && at < outage.until;
}

/** The wanted agent, or the fallback while that is out. With both out, waits for the first to be back. */
export function available(turn: Turn, wanted: AgentSpec): AgentSpec | undefined {
  const { state } = turn;
  const backAt = (agent: AgentSpec): number => state.outages.get(agent.name)?.until ?? 0;
  const { fallback } = state.settings.agents;
  const candidates = fallback ? [wanted, fallback] : [wanted];
  const agent = candidates.find((each) => !isOut(turn, each.name));
  const until = Math.min(...candidates.map(backAt));
  if (!agent && !openSteps(state).some((step) => step.kind === "wait" && step.until <= until)) {
    turn.start({ kind: "wait", units: [], since: turn.at, until });
  }
  return agent;
}

/** True if the agent was out. That is not the task's failure, so its step is simply scheduled again. */
export function wasOut<Of extends Role>(turn: Turn, agent: AgentSpec, ending: AgentEnding<Of>): boolean {
  const { state, at, t } = turn;
  const known = state.outages.get(agent.name);
  if (ending.kind !== "unavailable") {
    if (known) turn.emit({ type: "agent-back", agent: agent.name });
    return false;
  }
  // Parallel jobs meet the same outage.
  if (isOut(turn, agent.name)) return true;
  const { limits, timeouts, agents } = state.settings;
  const count = (known?.count ?? 0) + 1;
  const needsPerson = ending.reason === "login" || ending.reason === "cannot-start";
  const backoff = needsPerson
    ? LONGEST_BACKOFF_MS
    : Math.min(timeouts.backoff * 1000 * 2 ** (count - 1), LONGEST_BACKOFF_MS);
  const until =
    ending.until && ending.until > at ? Math.min(ending.until, at + LONGEST_WAIT_MS) : at + backoff;
  const message = oneLine(ending.message, 400);
  turn.emit({ type: "agent-out", agent: agent.name, until, count, message });
  const covered = agents.fallback && agents.fallback.name !== agent.name;
  if (covered || (!needsPerson && count <= limits.outages)) return true;
  const name = oneLine(agent.name, 60);
  const question = {
    login: t`The agent ${name} is not logged in. ${oneLine(ending.message, 200)}`,
    "cannot-start": t`The agent ${name} cannot start. Install it or mend its command, then try again.`,
    "rate-limit": t`The agent ${name} is still rate-limited after ${count} tries.`,
    outage: t`The agent ${name} is still unavailable after ${count} tries.`,
  }[ending.reason];
  turn.ask({
    kind: "agent-unavailable",
    question,
    detail: ending.message,
    options: [
      { id: "retry", label: "Try again", detail: "No task has lost a retry or an edit over this." },
      STOP,
    ],
    recommended: "retry",
    subject: agent.name,
  });
  return true;
}

export const answerOutage: AnswerHandler = (turn) => {
  for (const agent of [...turn.state.outages.keys()]) turn.emit({ type: "agent-back", agent });
};
