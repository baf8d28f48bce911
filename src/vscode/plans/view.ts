import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { findPlans, namesOf, PLAN_GLOBS } from "./find.ts";

/** The workspace's plans, below the runs. Nothing is searched until the view is in sight. */
export function showPlans(): vscode.Disposable {
  const changes = new vscode.EventEmitter<undefined>();
  const changed = (): void => changes.fire(undefined);
  const watchers = PLAN_GLOBS.map((glob) =>
    vscode.workspace.createFileSystemWatcher(glob, false, true, false),
  );
  return vscode.Disposable.from(
    changes,
    ...watchers.flatMap((watcher) => [watcher, watcher.onDidCreate(changed), watcher.onDidDelete(changed)]),
    vscode.workspace.onDidChangeWorkspaceFolders(changed),
    vscode.window.registerTreeDataProvider<vscode.Uri>("stepwell.plans", {
      onDidChangeTreeData: changes.event,
      getChildren: (parent) => (parent ? [] : findPlans()),
      getTreeItem(file) {
        const { name, folder } = namesOf(file);
        return {
          label: name,
          description: folder,
          iconPath: new vscode.ThemeIcon("checklist"),
          command: { command: "vscode.open", title: t`Open`, arguments: [file] },
        };
      },
    }),
  );
}
