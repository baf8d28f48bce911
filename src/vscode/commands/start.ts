import * as vscode from "vscode";
import type { RunOptions } from "../../core/settings.ts";
import { withProgress } from "../messages.ts";
import type { Repository } from "../repository.ts";
import { chooseAgent } from "./agent.ts";
import type { Command, Context } from "./context.ts";
import { pickFolder } from "./pick.ts";
import { pickPlan } from "./plans.ts";

export const runPlan: Command = async (context, subject) => {
  const plan = subject instanceof vscode.Uri ? subject : await pickPlan();
  const folder = plan && (await pickFolder(plan));
  if (!plan || !folder) return;
  const repository = await context.workspace.open(folder);
  const agent = await chooseAgent(repository.project, context.memory);
  if (!agent) return;
  // The engine reads the disk, and the user means what they see.
  await vscode.workspace.textDocuments
    .find(({ uri, isDirty }) => isDirty && uri.fsPath === plan.fsPath)
    ?.save();
  const jobs = vscode.workspace
    .getConfiguration("stepwell", vscode.Uri.file(folder))
    .get<number | null>("jobs");
  await startRun(context, repository, plan.fsPath, { ...agent, ...(jobs && { jobs }) });
};

/** Creates a run and puts what is to be approved in front of the user. */
export async function startRun(
  { workspace, driver, announcer }: Context,
  repository: Repository,
  plan: string,
  options: RunOptions,
): Promise<void> {
  const { project } = repository;
  const run = await withProgress("Reading the plan", () => project.create(plan, options));
  void driver.drive({ root: project.root, run });
  await repository.refresh([run]);
  const approval = workspace.gates.find(({ target }) => target.root === project.root && target.run === run);
  if (approval) await announcer.present(approval);
  await vscode.commands.executeCommand("stepwell.runs.focus", { preserveFocus: true });
}

export const createConfig: Command = async ({ workspace }) => {
  const folder = await pickFolder();
  if (!folder) return;
  const { path } = await (await workspace.open(folder)).project.init();
  await vscode.window.showTextDocument(vscode.Uri.file(path));
};
