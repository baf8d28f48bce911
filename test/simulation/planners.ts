// The roles that come before the work, at their best and their worst.
import { lintPlan } from "../../src/core/lint.ts";
import { newTask, type Plan } from "../../src/core/plan.ts";
import {
  analystAnchor,
  plannerAnchor,
  planReviewerAnchor,
  researcherAnchor,
} from "../../src/core/planning-anchors.ts";
import { RESULT_SCHEMAS } from "../../src/core/results.ts";
import type { State } from "../../src/core/state.ts";
import type { Outcomes, Step } from "../../src/core/steps.ts";
import type { Agents } from "./agents.ts";
import { planOf } from "./fixtures.ts";
import { editPlan, errorsOf } from "./plans.ts";
import type { Random } from "./random.ts";
import type { Troubles } from "./troubles.ts";

const PAPERS = { artifacts: [] };

export class Planners {
  constructor(
    private readonly random: Random,
    private readonly troubles: Troubles,
    private readonly agents: Agents,
    private readonly first: Plan,
  ) {}

  analyse(step: Step<"analyse">, state: State, now: number): Outcomes["analyse"] {
    const { random } = this;
    analystAnchor(state, step, PAPERS);
    const questions = Array.from({ length: random.pick([0, 2, 2, 7]) }, (_, index) => ({
      question: `${step.id} ${index}?`,
      options: random.pick([["A", "B"], ["A", { label: "B", detail: "The other.", risk: "Some." }], []]),
      ...random.pick([{}, { recommended: "B" }, { suggested: "C" }]),
    }));
    const requirements = random
      .some(["One", "Two", "Three"], 0.7)
      .map((text) => ({ text, priority: random.pick(["must", "must", "should", "could"]) }));
    return this.agents.say<"analyst">(
      step,
      now,
      RESULT_SCHEMAS.analyst.parse({
        requirements,
        questions,
        small: random.pick([undefined, false, false, true]),
        newStack: random.chance(0.2),
        decisions: random.some(["Chose a name"], 0.3),
      }),
    );
  }

  research(step: Step<"research">, state: State, now: number): Outcomes["research"] {
    const { random } = this;
    researcherAnchor(state, step, PAPERS);
    const decisions = random
      .some(["a", "b"], 0.8)
      .map((id) => ({ id, summary: random.pick(["This", "That"]) }));
    // Research comes up too seldom for the other troubles to reach it.
    if (!this.troubles.over && random.chance(0.2))
      return {
        ending: { kind: "timeout", message: "No result." },
        usage: { dispatches: 1, minutes: 0 },
        log: step.id,
      };
    return this.agents.say<"researcher">(
      step,
      now,
      RESULT_SCHEMAS.researcher.parse({
        summary: "Found.",
        pitfalls: ["A pitfall."],
        decisions,
        expiresInDays: random.pick([0, 0.001, 30]),
      }),
    );
  }

  plan(step: Step<"plan">, state: State, now: number): Outcomes["plan"] {
    const { random } = this;
    plannerAnchor(state, step, PAPERS, "The plan.");
    const plan = step.purpose === "split" ? this.steps() : this.draft(step, state);
    const routes = random.chance(0.2)
      ? [{ label: "Left" }, { label: "Right", risk: "Some.", effort: "More.", when: "In doubt." }]
      : [];
    const said = this.agents.say<"planner">(
      step,
      now,
      RESULT_SCHEMAS.planner.parse({ plan: "Its text.", routes }),
    );
    const given = said.ending.kind === "result" && !this.troubles.strike("nothing");
    return { ...said, reading: given ? { plan, items: [], problems: lintPlan(plan) } : undefined };
  }

  private steps(): Plan {
    return planOf(
      Array.from({ length: this.random.between(1, 3) }, (_, index) =>
        newTask({ id: `${index}`, title: "A step", phase: 1 }),
      ),
    );
  }

  private draft(step: Step, state: State): Plan {
    const { random, troubles } = this;
    // A planner writes Stepwell's own format, which has no steps for a person.
    const tasks = state.plan.tasks
      .filter((task) => !task.origin)
      .map((task) => ({ ...task, byPerson: undefined }));
    const own = { ...state.plan, format: "stepwell", tasks };
    const sound = own.tasks.length > 0 && errorsOf(own).length === 0 ? own : this.first;
    const edited = editPlan(random, sound, `p${step.id}`);
    const plan = errorsOf(edited).length === 0 || troubles.strike("bug") ? edited : sound;
    if (troubles.strike("forgets"))
      return { ...plan, requirements: [], tasks: plan.tasks.map((task) => ({ ...task, covers: [] })) };
    const covers = [...state.plan.requirements, ...(state.intake?.requirements ?? [])].map(({ id }) => id);
    const research = state.research?.decisions.map(({ id }) => id) ?? [];
    return {
      ...plan,
      tasks: plan.tasks.map((task) =>
        state.unitOfTask.get(task.id)?.attempts ? task : { ...task, covers, research },
      ),
    };
  }

  review(step: Step<"review-plan">, state: State, now: number): Outcomes["review-plan"] {
    planReviewerAnchor(state, step, PAPERS, { path: "plan.md", text: "The plan." });
    const severities = this.troubles.strike("critical")
      ? ["critical" as const]
      : this.random.some(["important", "minor"] as const, 0.15);
    const task = this.random.pick([undefined, "t1"]);
    const findings = severities.map((severity) => ({ severity, task, message: "Unsafe." }));
    return this.agents.say<"reviewer">(step, now, { findings, summary: "" });
  }
}
