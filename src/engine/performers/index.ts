import { setTimeout as sleep } from "node:timers/promises";
import type { Outcomes, Step, StepKind } from "../../core/steps.ts";
import { adopt, publish, restore } from "./branch.ts";
import { handOver, takeBack } from "./by-hand.ts";
import { verify } from "./checks.ts";
import type { Performer, StepContext } from "./context.ts";
import { deliver } from "./deliver.ts";
import { implement } from "./implement.ts";
import { land } from "./land.ts";
import { preflight } from "./preflight.ts";
import { prepare } from "./prepare.ts";
import { advise, debug, review } from "./read-only.ts";
import { withRepair } from "./repair.ts";

/** A timer stops while a laptop sleeps, so the clock is asked again now and then. */
const LONGEST_NAP_MS = 10_000;

/** A clock that was set back to before the wait began ends it too. */
const wait: Performer<"wait"> = async ({ since, until }, { signal }) => {
  for (let now = Date.now(); since <= now && now < until; now = Date.now())
    await sleep(Math.min(until - now, LONGEST_NAP_MS), undefined, { signal });
  return {};
};

/** It brings all the plan readers along, which a run of a ready plan can do without. */
const planning = (): Promise<typeof import("./planning.ts")> => import("./planning.ts");

const PERFORMERS: { [Kind in StepKind]: Performer<Kind> } = {
  analyse: async (step, context) => (await planning()).analyse(step, context),
  research: async (step, context) => (await planning()).research(step, context),
  plan: async (step, context) => (await planning()).plan(step, context),
  "review-plan": async (step, context) => (await planning()).reviewPlan(step, context),
  "read-plan": async (step, context) => (await planning()).readPlanFiles(step, context),
  "write-plan": async (step, context) => (await planning()).writePlanFiles(step, context),
  preflight,
  restore,
  adopt,
  prepare,
  implement: (step, context) =>
    step.agent ? implement({ ...step, agent: step.agent }, context) : takeBack(step, context),
  "hand-over": handOver,
  debug,
  land,
  verify,
  review,
  advise,
  publish,
  wait,
  deliver,
};

export function perform<Kind extends StepKind>(
  step: Step<Kind>,
  context: StepContext,
): Promise<Outcomes[Kind]> {
  return withRepair(context, (mended) => PERFORMERS[step.kind](step, mended));
}
