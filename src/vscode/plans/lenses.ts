import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { PLAN_GLOBS } from "./find.ts";
import type { PlanReader } from "./reader.ts";

/** Puts "Run" above a plan, and above each of its phases and tasks that is not done. */
export function servePlanLenses(reader: PlanReader): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(
    PLAN_GLOBS.map((pattern) => ({ scheme: "file", pattern })),
    {
      onDidChangeCodeLenses: vscode.workspace.onDidGrantWorkspaceTrust,
      provideCodeLenses: (document) => lensesOf(reader, document),
    },
  );
}

async function lensesOf(reader: PlanReader, document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  const { uri } = document;
  // A run's own plan has its gate.
  if (!vscode.workspace.isTrusted || uri.path.includes("/.stepwell/runs/")) return [];
  // A plan from elsewhere, such as the example's, would be run on this window's project.
  if (!vscode.workspace.getWorkspaceFolder(uri)) return [];
  const work = await reader.ask("work", document);
  if (!work) return [];
  const lens = (line: number, title: string, name: string, only?: string): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
      title,
      command: `stepwell.${name}`,
      arguments: [uri, only],
    });
  const run = work.tasks === 1 ? t`Run plan (1 task)` : t`Run plan (${work.tasks} tasks)`;
  return [
    lens(1, `$(play)\u00a0${run}`, "runPlan"),
    lens(1, t`Optimise`, "optimisePlan"),
    ...work.sections.flatMap(({ kind, id, line }) => {
      if (kind === "task") return lens(line, t`Run task`, "runPlan", id);
      return work.phases > 1 ? lens(line, t`Run phase`, "runPlan", `phase ${id}`) : [];
    }),
  ];
}
