import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { RunOptions } from "../../core/settings.ts";
import { placesOfPlan, saveEdits } from "../files.ts";
import { pickPlan } from "../plans/pick.ts";
import type { Target } from "../target.ts";
import type { Command, Context } from "./context.ts";
import { accompany, launch, runOptions } from "./launch.ts";
import { pickFolder } from "./pick.ts";

/** A lens names the task or the phase to run. */
export const runPlan: Command = async (context, subject, part) =>
  accompany(
    context,
    await createFromPlan(context, subject, typeof part === "string" ? { only: [part] } : {}),
  );

export const optimisePlan: Command = async (context, subject) =>
  accompany(context, await createFromPlan(context, subject, { optimize: true }));

/** Asks for the plan unless `subject` is a file. */
export async function createFromPlan(
  context: Context,
  subject: unknown,
  extra: RunOptions = {},
): Promise<Target | undefined> {
  const plan =
    subject instanceof vscode.Uri ? subject : await pickPlan(extra.optimize ? t`Optimise Plan` : t`Run Plan`);
  const folder = plan && (await pickFolder(plan));
  if (!plan || !folder) return undefined;
  const { project } = await context.workspace.open(folder);
  const options = await runOptions(context, project);
  if (!options) return undefined;
  await saveEdits(...placesOfPlan(plan.fsPath));
  return launch(context, project, () => project.create(plan.fsPath, { ...options, ...extra }));
}
