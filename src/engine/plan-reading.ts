// All that an editor asks of plans. None of it needs a repository, so it can run on another thread.
export { type LoadedPlan, type LoadOptions, loadPlan } from "../host/plan-source.ts";
export { answerEditor, type EditorAnswers, type EditorQuestion } from "./plan-editing/answer.ts";
export type { Entry as PlanEntry } from "./plan-editing/map.ts";
export type { Suggestion } from "./plan-editing/suggestions.ts";
