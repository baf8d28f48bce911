import path from "node:path";
import * as vscode from "vscode";
import { plain } from "../plain.ts";

/** Names that suggest a plan, and where Spec Kit, Kiro, OpenSpec, Task Master, Ralph and gsd-lite keep theirs. */
export const PLAN_GLOBS = [
  // On their own, so that many other matches cannot crowd them out.
  "**/{specs,changes}/*/tasks.md",
  "**/*{plan,Plan,PLAN,tasks,Tasks,TASKS,todo,Todo,TODO,checklist,roadmap,ROADMAP}*.md",
  "**/{plan,plans}/*.md",
  "**/{.taskmaster/tasks/tasks,prd,.gsd/state}.json",
];
const NEVER = "**/{node_modules,.git,.stepwell,.venv,vendor,target,dist,changes/archive}/**";

/** By name alone, nearest the top first. */
export async function findPlans(): Promise<vscode.Uri[]> {
  const found = await Promise.all(PLAN_GLOBS.map((glob) => vscode.workspace.findFiles(glob, NEVER, 200)));
  const depth = (file: vscode.Uri): number => file.path.split("/").length;
  return [...new Map(found.flat().map((file) => [file.fsPath, file])).values()].sort(
    (one, other) => depth(one) - depth(other) || one.path.localeCompare(other.path),
  );
}

export function namesOf(file: vscode.Uri): { name: string; folder: string } {
  const folder = path.dirname(vscode.workspace.asRelativePath(file));
  return { name: plain(path.basename(file.fsPath)), folder: folder === "." ? "" : plain(folder) };
}
