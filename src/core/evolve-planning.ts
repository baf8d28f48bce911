import { UserError } from "./errors.ts";
import type { PlanningEvent } from "./events.ts";
import type { Intake } from "./intake.ts";
import type { Planning, State } from "./state.ts";

/** Folds the events of intake, research and planning. */
export function evolvePlanning(state: State, event: PlanningEvent): void {
  const intake = state.intake as Intake;
  const planning = state.planning as Planning;
  switch (event.type) {
    case "goal-given":
      intake.goal = event.goal;
      state.plan = { ...state.plan, title: event.title, goal: event.goal };
      state.language = event.language;
      return;
    case "analysed": {
      const { requirements, confirmed, title, small, newStack } = event;
      const questions = [...intake.questions.slice(0, intake.roundStart), ...event.questions];
      Object.assign(intake, {
        stage: "questions",
        correction: undefined,
        requirements,
        confirmed,
        questions,
        title,
        small,
      });
      intake.newStack ||= newStack;
      return;
    }
    case "requirements-confirmed":
      intake.confirmed = true;
      return;
    case "requirements-disputed":
      Object.assign(intake, { stage: "analysis", confirmed: false, correction: event.correction });
      return;
    case "question-answered":
      intake.questions = intake.questions.map((each, index) =>
        index === event.index ? { ...each, answer: event.answer, byDefault: event.recommended } : each,
      );
      return;
    case "intake-delegated":
      intake.delegated = true;
      return;
    case "round-ended":
      intake.rounds++;
      intake.roundStart = intake.questions.length;
      return;
    case "intake-moved":
      intake.stage = event.stage;
      return;
    case "research-expired":
      state.refreshing = true;
      return;
    case "research-recorded":
      Object.assign(state, { research: event.research, researchFresh: true, refreshing: false });
      state.vanishedResearch.push(...event.vanished);
      return;
    case "research-forgone":
      Object.assign(state, { researchFresh: true, refreshing: false });
      return;
    case "planning-began": {
      const { type: _, problems = [], ...fields } = event;
      state.planning = { ...fields, problems, revisions: 0, passedReview: false };
      return;
    }
    case "planning-moved":
      planning.stage = event.stage;
      return;
    case "plan-drafted":
      planning.draft = event.draft;
      return;
    case "draft-returned":
      Object.assign(planning, {
        stage: "draft",
        problems: event.problems,
        revisions: planning.revisions + 1,
      });
      planning.passedReview ||= !!event.passedReview;
      return;
    case "route-chosen":
      state.route = event.route;
      planning.route = event.route;
      if (!event.drafted) Object.assign(planning, { draft: undefined, problems: [] });
      return;
    case "risks-noted":
      state.planRisks = event.risks;
      state.planNotes = event.notes ?? [];
      return;
    case "planning-ended":
      state.planning = undefined;
      return;
    default:
      refuseUnknown(event);
  }
}

/** Skipping it would give a state that the run never had. */
export function refuseUnknown(event: never): never {
  const { type } = event as { type: string };
  throw new UserError(
    `The run's journal has a “${type}” event, from a newer Stepwell. Update Stepwell to open it.`,
  );
}
