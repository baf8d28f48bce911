import path from "node:path";
import * as vscode from "vscode";
import { plain } from "../plain.ts";
import { localFolders } from "../workspace.ts";

const LIKELY = [
  "**/*{plan,Plan,PLAN,tasks,Tasks,TASKS,todo,Todo,TODO,checklist,roadmap,ROADMAP}*.md",
  "**/{plan,plans}/*.md",
];
/** Where Spec Kit, Kiro, OpenSpec, Task Master, Ralph and gsd-lite keep theirs. */
const OTHER_TOOLS = [
  "**/specs/*/tasks.md",
  "**/openspec/changes/*/tasks.md",
  "**/.taskmaster/tasks/tasks.json",
  "**/prd.json",
  "**/.gsd/state.json",
];
const NEVER = "**/{node_modules,.git,.stepwell,.venv,vendor,target,dist}/**";

interface PlanItem extends vscode.QuickPickItem {
  /** Absent from the item that browses. */
  file?: vscode.Uri;
}

/** Offers the active file and the files whose names suggest a plan, nearest the top first. */
export async function pickPlan(title: string): Promise<vscode.Uri | undefined> {
  const chosen = await vscode.window.showQuickPick(planItems(), {
    title,
    placeHolder: "Choose a plan or a Markdown checklist",
    matchOnDescription: true,
  });
  if (!chosen || chosen.file) return chosen?.file;
  const files = await vscode.window.showOpenDialog({
    title,
    openLabel: title,
    defaultUri: localFolders()[0]?.uri,
    filters: { Plans: ["md", "markdown", "json"], "All files": ["*"] },
  });
  return files?.[0];
}

async function planItems(): Promise<PlanItem[]> {
  const document = vscode.window.activeTextEditor?.document;
  const active = document?.languageId === "markdown" && document.uri.scheme === "file" ? [document.uri] : [];
  const found = await Promise.all(
    [...OTHER_TOOLS, ...LIKELY].map((glob) => vscode.workspace.findFiles(glob, NEVER, 200)),
  );
  const depth = (file: vscode.Uri): number => file.path.split("/").length;
  const likely = found
    .flat()
    .sort((one, other) => depth(one) - depth(other) || one.path.localeCompare(other.path));
  const files = new Map([...active, ...likely].map((file) => [file.fsPath, file]));
  return [
    ...[...files.values()].map((file, index) => {
      const folder = path.dirname(vscode.workspace.asRelativePath(file));
      const notes = [folder !== "." && folder, index < active.length && "active file"];
      return {
        label: `$(checklist) ${plain(path.basename(file.fsPath))}`,
        description: plain(notes.filter(Boolean).join(" · ")),
        file,
      };
    }),
    { label: "$(folder-opened) Browse…", alwaysShow: true },
  ];
}
