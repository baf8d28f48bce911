import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { aiSpecGateRows, aiSpecRow } from "../ai-spec/rows.ts";
import type { AiSpecRuns } from "../ai-spec/runs.ts";
import { Pacer } from "../pacer.ts";
import { localFolders, type Workspace } from "../workspace.ts";
import { Drawing } from "./drawing.ts";
import type { Row } from "./look.ts";
import { gateRows, runRow, unreadableRow } from "./rows.ts";

/**
 * The least time between two redraws. The editor shows one at once only after 200 ms without any, and
 * holds a steady stream back for good. Activity comes seldom enough to leave most moments free for news.
 */
const GAP_MS = { pressing: 210, activity: 1000 };

/** The sidebar. Its elements are row ids, which is also what its menus hand to commands. */
export class RunsTree implements vscode.TreeDataProvider<string>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<string[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;

  private readonly drawing = new Drawing(() => this.roots());
  private readonly pacer = new Pacer(() => this.redraw());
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
    return this.drawing.children(id);
  }

  getTreeItem(id: string): vscode.TreeItem {
    const look = this.drawing.look(id);
    if (!look) return { id, label: "" };
    const { label, icon, state, context, click, expanded } = look;
    const description = look.activity || look.description;
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    return {
      id,
      label,
      description,
      iconPath: new vscode.ThemeIcon(icon[0], icon[1] ? new vscode.ThemeColor(icon[1]) : undefined),
      contextValue: context,
      command: click && { command: click[0], title: label, arguments: [click[1] ?? id] },
      collapsibleState: expanded === undefined ? None : expanded ? Expanded : Collapsed,
      accessibilityInformation: { label: [label, state, description].filter(Boolean).join(", ") },
    };
  }

  resolveTreeItem(item: vscode.TreeItem, id: string): vscode.TreeItem {
    return { ...item, tooltip: new vscode.MarkdownString(this.drawing.tooltip(id)) };
  }

  dispose(): void {
    for (const each of [this.listener, this.pacer, this.view, this.changes]) each.dispose();
  }

  private update(): void {
    const { ids, pressing } = this.drawing.outdated();
    if (ids?.length !== 0) this.pacer.request(pressing ? GAP_MS.pressing : GAP_MS.activity);
    const gates = this.workspace.gates.length + this.aiSpec.all.flatMap(aiSpecGateRows).length;
    const tooltip = gates === 1 ? t`1 question for you` : t`${gates} questions for you`;
    this.view.badge = { value: gates, tooltip: gates > 0 ? tooltip : "" };
  }

  private redraw(): void {
    const { ids } = this.drawing.outdated();
    if (ids?.length !== 0) this.changes.fire(ids);
  }

  private roots(): Row[] {
    const { runs, repositories } = this.workspace;
    const named = (root: string): string | undefined =>
      repositories.length > 1 ? path.basename(root) : undefined;
    const aiSpecRows = (live: boolean): Row[] =>
      this.aiSpec.all
        .filter((run) => live === ("overview" in run && !run.overview.ended))
        .map((run) => aiSpecRow(run, localFolders().length > 1 ? path.basename(run.folder) : undefined));
    return [
      ...runs.flatMap(({ target, view }) => gateRows(target, view, named(target.root))),
      ...this.aiSpec.all.flatMap(aiSpecGateRows),
      ...aiSpecRows(true),
      ...runs.map(({ target, view }, index) =>
        runRow(target, view, { folder: named(target.root), newest: index === 0 }),
      ),
      ...aiSpecRows(false),
      ...repositories.flatMap(({ project, unreadable }) =>
        unreadable.map(({ run, reason }) => unreadableRow({ root: project.root, run }, reason)),
      ),
    ];
  }
}
