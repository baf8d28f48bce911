import type { Analysis } from "../gates.ts";
import type { ResultOf } from "../results.ts";
import { gatesOf, openSteps } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import { firstLines } from "../text.ts";
import type { Turn } from "../turn.ts";

/** The advisor decides nothing, so a gate never waits for it and its failure is no one's. */
export function seekAdvice(turn: Turn): void {
  const { state } = turn;
  const agent = state.settings.agents.roles.advisor;
  if (!agent) return;
  for (const { id } of gatesOf(state, "workspace", "stack-unhealthy", "route")) {
    if (state.advice.has(id) || openSteps(state).some((step) => step.kind === "advise" && step.gate === id))
      continue;
    turn.start({ kind: "advise", units: [], tip: state.tip, gate: id, agent });
  }
}

function analysisOf({ summary: _, ...analysis }: ResultOf<"advisor">): Analysis {
  return analysis;
}

export function onAdvised(turn: Turn, step: Step<"advise">, { ending }: Outcomes["advise"]): void {
  const { t } = turn;
  const result = ending.kind === "result" ? ending.result : undefined;
  const choice = result?.recommended
    ? t`\nIt would choose “${result.recommended}”, with ${t.word(result.confidence)} confidence.`
    : "";
  turn.emit({
    type: "advice-given",
    gate: step.gate,
    summary: result ? firstLines(result.summary, 5) + choice : "",
    analysis: result && analysisOf(result),
  });
}
