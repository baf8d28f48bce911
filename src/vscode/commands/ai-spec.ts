// What can be done from the rows of an ai-spec-auto run.

import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { UserError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { stateFile } from "../ai-spec/runs.ts";
import { gateDetail, gateQuestion } from "../ai-spec/text.ts";
import { confirmInFull } from "../consent.ts";
import { saveEdits } from "../files.ts";
import { confirm, notify } from "../messages.ts";
import { parseId, type Target } from "../target.ts";
import type { Command } from "./context.ts";
import { accompany, launch, runOptions } from "./launch.ts";
import { offerRepository, projectIn } from "./repository.ts";

function rowOf(subject: unknown): Target {
  if (typeof subject === "string") return parseId(subject);
  throw new UserError(t`Choose this on an ai-spec-auto run in Stepwell's sidebar.`);
}

export const openAiSpecState: Command = async (_, subject) => {
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(stateFile(rowOf(subject).root)));
};

export const approveAiSpec: Command = async ({ aiSpec }, subject) => {
  const { root, run } = rowOf(subject);
  const { change, overview } = await import("../../compat/runtime-state.ts");
  const now = await overview(root, run);
  if (!now.gate) return notify("info", t`That gate is no longer open.`);
  if (!(await confirmInFull(gateQuestion(now, now.gate), gateDetail(now.gate), t`Approve`))) return;
  // Both are named, so that a gate or a run that came during the question is not approved unseen.
  await change(root, "approve", { run_id: run, gate: now.gate.id });
  await aiSpec.refresh();
};

export const takeOverAiSpec: Command = async (context, subject) => {
  const { workspace, aiSpec } = context;
  const { root, run } = rowOf(subject);
  const { handOver, overview, tasksFile } = await import("../../compat/runtime-state.ts");
  const tasks = await tasksFile(root, run);
  const { title } = await overview(root, run);
  const detail = t`Stepwell runs what is left of ${path.relative(root, tasks)}, once you have approved that plan. The ai-spec-auto run ends now, as cancelled. Stop any agent that still works on it.`;
  if (!(await confirm(t`Take over “${oneLine(title, 80)}” in Stepwell?`, detail, t`Take Over`))) return;
  await saveEdits(tasks);
  const project = (await projectIn(workspace, root)) ?? (await offerRepository(workspace, root));
  const options = project && (await runOptions(context, project));
  if (!options) return;
  const target = await launch(context, project, () =>
    handOver(root, run, () => project.create(tasks, options)),
  );
  await aiSpec.refresh();
  await accompany(context, target);
};
