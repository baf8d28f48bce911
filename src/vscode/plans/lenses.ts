import * as vscode from "vscode";
import { count } from "../../core/text.ts";
import { PLAN_GLOBS } from "./find.ts";

/** Puts "Run" above a plan, and above each of its phases and tasks that is not done. */
export function servePlanLenses(): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changes,
    vscode.workspace.onDidSaveTextDocument(() => changes.fire()),
    vscode.languages.registerCodeLensProvider(
      PLAN_GLOBS.map((pattern) => ({ scheme: "file", pattern })),
      { onDidChangeCodeLenses: changes.event, provideCodeLenses: lensesOf },
    ),
  );
}

async function lensesOf({ uri, isDirty }: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  // Lines come from the disk, so they would be wrong in an edited file. A run's own plan has its gate.
  if (isDirty || !vscode.workspace.isTrusted || uri.path.includes("/.stepwell/runs/")) return [];
  const { inspectPlan } = await import("../../engine/inspect.ts");
  const plan = await inspectPlan(uri.fsPath, { independent: false }).catch(() => undefined);
  const left = plan?.runnable ? plan.tasks.filter(({ done }) => !done) : [];
  if (!plan || left.length === 0) return [];
  const lens = (line: number, title: string, name: string, only?: string): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), {
      title,
      command: `stepwell.${name}`,
      arguments: [uri, only],
    });
  const part = (place: { line?: number; file?: string }, title: string, only: string): vscode.CodeLens[] =>
    place.line && (!place.file || uri.path.endsWith(`/${place.file}`))
      ? [lens(place.line, title, "runPlan", only)]
      : [];
  const open = new Set(left.map(({ phase }) => phase));
  return [
    lens(1, `$(play)\u00a0Run plan (${count(left.length, "task")})`, "runPlan"),
    lens(1, "Optimise", "optimisePlan"),
    ...plan.phases
      .filter(({ id }) => open.size > 1 && open.has(id))
      .flatMap((phase) => part(phase, "Run phase", `phase ${phase.id}`)),
    ...left.flatMap((task) => part(task, "Run task", task.id)),
  ];
}
