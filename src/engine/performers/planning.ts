import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isImported, type Plan } from "../../core/plan.ts";
import {
  analystAnchor,
  type Papers,
  plannerAnchor,
  planReviewerAnchor,
  researcherAnchor,
} from "../../core/planning-anchors.ts";
import { readPlan } from "../../formats/read-plan.ts";
import { writePlanAsOne } from "../../formats/write-plan.ts";
import { editedPlan } from "../plan-copies.ts";
import { publishPlan } from "../publish-plan.ts";
import type { Performer, StepContext } from "./context.ts";
import { artifactsOf } from "./dispatch.ts";
import { consult } from "./read-only.ts";

const PRD_IN_PROMPT = 80_000;

async function papersOf(context: StepContext): Promise<Papers> {
  const name = context.state.intake?.prd;
  if (!name) return { artifacts: artifactsOf(context) };
  const path = join(context.folder.context, name);
  const text = await readFile(path, "utf8");
  return { artifacts: artifactsOf(context), prd: { path, ...(text.length <= PRD_IN_PROMPT && { text }) } };
}

export const analyse: Performer<"analyse"> = (step, context) =>
  consult<"analyst">(context, step, { base: step.tip }, async () =>
    analystAnchor(context.state, step, await papersOf(context)),
  );

export const research: Performer<"research"> = (step, context) =>
  consult<"researcher">(context, step, { base: step.tip }, async () =>
    researcherAnchor(context.state, step, await papersOf(context)),
  );

export const plan: Performer<"plan"> = async (step, context) => {
  const { state } = context;
  const own = state.plan.tasks.filter((task) => !task.origin);
  const current =
    own.length > 0 && step.purpose !== "split" ? writePlanAsOne({ ...state.plan, tasks: own }) : undefined;
  const outcome = await consult<"planner">(context, step, { base: step.tip }, async () =>
    plannerAnchor(state, step, await papersOf(context), current),
  );
  const text = outcome.ending.kind === "result" ? outcome.ending.result.plan : "";
  // Models like to wrap a document in a fence.
  const bare = text.trim().replace(/^(`{3,})(?:md|markdown)?\r?\n([\s\S]*)\n\1$/, "$2");
  const reading = bare
    ? readPlan([{ text: bare }], { name: state.intake?.title ?? state.plan.title, independent: false })
    : undefined;
  // A bare list is read as a checklist from a person. From a model it is as likely the reasons for having no plan.
  const isPlan =
    reading &&
    (!isImported(reading.plan) || reading.plan.tasks.length === 0 || /^\s*[-*+] \[ \]/m.test(bare));
  return { ...outcome, reading: isPlan ? reading : undefined };
};

export const reviewPlan: Performer<"review-plan"> = (step, context) =>
  consult<"reviewer">(context, step, { base: step.tip }, async ({ slot }) => {
    const draft = {
      path: join(slot.place.state, "plan.md"),
      text: writePlanAsOne(context.state.planning?.draft?.plan as Plan),
    };
    await writeFile(draft.path, draft.text);
    return planReviewerAnchor(context.state, step, await papersOf(context), draft);
  });

export const readPlanFiles: Performer<"read-plan"> = async (_step, context) => ({
  edited: await editedPlan(context),
});

export const writePlanFiles: Performer<"write-plan"> = (_step, context) => publishPlan(context);
