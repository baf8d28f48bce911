import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { count } from "../../core/text.ts";
import type { RunView } from "../../core/views/types.ts";
import { aiSpecGateRows, aiSpecRow } from "../ai-spec/rows.ts";
import type { AiSpecRuns } from "../ai-spec/runs.ts";
import { localFolders, type Workspace } from "../workspace.ts";
import { gateRows, type Row, runRow, unreadableRow } from "./rows.ts";

/** The sidebar. Its elements are row ids, which is also what its menus hand to commands. */
export class RunsTree implements vscode.TreeDataProvider<string>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<string[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;

  private roots: Row[] = [];
  private readonly rows = new Map<string, Row>();
  private readonly drawn = new WeakMap<RunView, { key: string; row: Row }>();
  private readonly view = vscode.window.createTreeView("stepwell.runs", {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly workspace: Workspace,
    private readonly aiSpec: AiSpecRuns,
  ) {
    this.listener = vscode.Disposable.from(
      ...[workspace, aiSpec].map((source) => source.onDidChange(() => this.update())),
    );
  }

  async getChildren(id?: string): Promise<string[]> {
    // Without the wait, the welcome view would flash before the runs appear.
    await Promise.all([this.workspace.ready, this.aiSpec.ready]);
    return idsOf(id === undefined ? this.roots : (this.rows.get(id)?.children ?? []));
  }

  getTreeItem(id: string): vscode.TreeItem {
    const row = this.rows.get(id);
    if (!row) return { id, label: "" };
    const { label, description, icon, tooltip, context, click, expanded } = row.look;
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    return {
      id,
      label,
      description,
      iconPath: new vscode.ThemeIcon(icon[0], icon[1] ? new vscode.ThemeColor(icon[1]) : undefined),
      tooltip: new vscode.MarkdownString(tooltip),
      contextValue: context,
      command: click ? { command: click, title: label, arguments: [id] } : undefined,
      collapsibleState: row.children.length === 0 ? None : expanded ? Expanded : Collapsed,
      accessibilityInformation: { label: [label, row.look.state, description].filter(Boolean).join(", ") },
    };
  }

  dispose(): void {
    for (const each of [this.listener, this.view, this.changes]) each.dispose();
  }

  /** Redraws only the rows that changed: a redraw closes their tooltip and can swallow a click. */
  private update(): void {
    const roots = this.build();
    const changed = changedRows(this.roots, roots);
    this.roots = roots;
    this.rows.clear();
    this.index(roots);
    if (!changed || changed.length > 0) this.changes.fire(changed);
    const gates = this.workspace.gates.length + this.aiSpec.all.flatMap(aiSpecGateRows).length;
    this.view.badge = { value: gates, tooltip: gates > 0 ? `${count(gates, "question")} for you` : "" };
  }

  private build(): Row[] {
    const { runs, repositories } = this.workspace;
    const aiSpecRows = (live: boolean): Row[] =>
      this.aiSpec.all
        .filter((run) => live === ("overview" in run && !run.overview.ended))
        .map((run) => aiSpecRow(run, localFolders().length > 1 ? path.basename(run.folder) : undefined));
    return [
      ...runs.flatMap(({ target, view }) => gateRows(target, view)),
      ...this.aiSpec.all.flatMap(aiSpecGateRows),
      ...aiSpecRows(true),
      ...runs.map(({ target, view }, index) => {
        const folder = repositories.length > 1 ? path.basename(target.root) : undefined;
        const key = `${index === 0} ${folder}`;
        const known = this.drawn.get(view);
        const row = known?.key === key ? known.row : runRow(target, view, { folder, newest: index === 0 });
        this.drawn.set(view, { key, row });
        return row;
      }),
      ...aiSpecRows(false),
      ...repositories.flatMap(({ project, unreadable }) =>
        unreadable.map(({ run, reason }) => unreadableRow({ root: project.root, run }, reason)),
      ),
    ];
  }

  private index(rows: Row[]): void {
    for (const row of rows) {
      this.rows.set(row.id, row);
      this.index(row.children);
    }
  }
}

function idsOf(rows: Row[]): string[] {
  return rows.map((row) => row.id);
}

/** The topmost rows that differ, or undefined if the list itself does. */
function changedRows(before: Row[], after: Row[]): string[] | undefined {
  if (!isDeepStrictEqual(idsOf(before), idsOf(after))) return undefined;
  return after.flatMap((row, index) => {
    const old = before[index];
    if (old === row) return [];
    const same = old && isDeepStrictEqual(old.look, row.look);
    return (same && changedRows(old.children, row.children)) || [row.id];
  });
}
