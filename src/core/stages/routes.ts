// Where the planner sees several ways to the goal, one is chosen before its draft is weighed.
import type { Gate } from "../gates.ts";
import { judgeDraft } from "../plan-faults.ts";
import type { Outcomes, Step } from "../steps.ts";
import type { AnswerHandler, Turn } from "../turn.ts";
import { optionLabelled, toOptions } from "./choices.ts";
import { weigh } from "./drafts.ts";
import { wasOut } from "./outages.ts";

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
