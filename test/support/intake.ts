import { planOf, says, stage } from "./scenario.ts";

export const REQUIREMENTS = [
  { text: "Lists notes", priority: "must" },
  { text: "Adds a note", priority: "should" },
  { text: "Has colours", priority: "could" },
];
export const TASKS = { 1.1: { covers: "R1" }, 1.2: { covers: "R2, R3" } };
export const question = (text, more) => ({
  question: text,
  options: ["Left", { label: "Right", detail: "The other way" }],
  recommended: "Right",
  ...more,
});
export const analyses = (questions = [], more = {}) =>
  says({ requirements: REQUIREMENTS, questions, ...more });
export const plans = (tasks = TASKS, more = {}) => says({ plan: planOf(tasks), ...more });
export const researches = (decisions = { store: "Use files" }, more = {}) =>
  says({
    summary: "Keep it plain",
    recommendation: "Plain Node",
    pitfalls: ["Lost writes"],
    decisions: Object.entries(decisions).map(([id, summary]) => ({ id, summary })),
    ...more,
  });

/** An existing project, with an analyst, a researcher and a planner who all do well unless told otherwise. */
export function office(spec = {}) {
  return stage({
    files: { "app.js": "start();\n" },
    analyst: analyses(),
    researcher: researches(),
    planner: plans(),
    ...spec,
    options: { yes: false, ...spec.options },
  });
}

export const started = async (spec, input = "Build a notes app") => (await office(spec)).start(input);
export const roles = (run) => run.calls().map(({ role }) => role);
