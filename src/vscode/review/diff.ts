import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Finding } from "../../core/results.ts";
import { shortCommit } from "../../core/text.ts";
import type { RunView } from "../../core/views/types.ts";
import type { DiffScope, Project } from "../../engine/api.ts";
import type { Command } from "../commands/context.ts";
import { pickRun } from "../commands/pick.ts";
import { notify } from "../messages.ts";
import { plain } from "../plain.ts";
import { idOf, parseId } from "../target.ts";
import { versionUri } from "../versions.ts";
import { pathOf, type Shown } from "./notes.ts";
import { landedIn, outdatedInFront } from "./outdated.ts";
import { numberOf } from "./parts.ts";

interface Sides {
  path: string;
  before?: Shown;
  after?: Shown;
}

export const showDiff: Command = async ({ workspace }, subject) => {
  const opened = await pickRun(workspace, subject, "show");
  if (!opened) return;
  const { view, target } = opened;
  const { root, run, task } = target;
  const part = typeof subject === "string" ? parseId(subject).part : undefined;
  const scope =
    typeof subject === "string" ? { task, phase: numberOf("phase", part) } : await pickScope(view);
  if (!scope) return;
  const project = workspace.project(target);
  const { title, files } = await project.diff(run, scope);
  const name = scope.task ? t`Task ${title}` : scope.phase === undefined ? title : t`Phase ${title}`;
  // The commit tells a diff from the one that was opened before the rework.
  const diff = `${plain(name, 60)} · ${shortCommit(files.at(-1)?.after?.commit ?? view.tip)}`;
  const shared = { root, run, ...scope, diff, landed: landedIn(view, scope) };
  const sides = files.map(({ path, before, after }, index): Sides => {
    const first = index === 0 || undefined;
    if (!after) return { path, before: before ? { ...shared, ...before, side: "gone", first } : undefined };
    return {
      path,
      before: before ? { ...shared, ...before, side: "old" } : undefined,
      after: { ...shared, ...after, side: "new", first },
    };
  });
  const finding = view.tasks.find(({ id }) => id === task)?.findings[numberOf("finding", part) ?? -1];
  const file = finding && pathOf(finding);
  if (finding && file) {
    const commit = finding.commit ?? view.tip;
    const outside: Sides = { path: file, after: { ...shared, commit, path: file, side: "new" } };
    return showFinding(project, finding, sides.find(({ path }) => path === file) ?? outside, name);
  }
  if (files.length === 0) return notify("info", t`“${name}” has no changes to show.`);
  const resources = sides.map(({ before, after }) => [
    // What "Open File" opens. The user's own checkout has none of the run's changes.
    versionUri((after ?? before) as Shown),
    before && versionUri(before),
    after && versionUri(after),
  ]);
  await vscode.commands.executeCommand("vscode.changes", diff, resources);
};

export const showLatestDiff: Command = async (context) => {
  const shown = outdatedInFront(context.workspace);
  if (!shown) return;
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  // Work that lands keeps its commit, and so its diff's title, by which the editor would find the old tab.
  if (activeTab) await vscode.window.tabGroups.close(activeTab);
  await showDiff(context, idOf(shown, shown.phase === undefined ? undefined : `phase ${shown.phase}`));
};

/** The multi-file editor cannot be opened at a line, and folds away those that did not change. */
async function showFinding(project: Project, finding: Finding, sides: Sides, name: string): Promise<void> {
  const { path, before, after } = sides;
  const shown = (after ?? before) as Shown;
  const from = { commit: finding.commit ?? shown.commit, path };
  const [{ line = 1 } = {}] = await project.followLines(from, shown, [Math.max(1, finding.line ?? 1)]);
  const options = { selection: new vscode.Range(line - 1, 0, line - 1, 0) };
  const title = plain(`${path.split("/").at(-1)} · ${name}`);
  if (before && after)
    await vscode.commands.executeCommand(
      "vscode.diff",
      versionUri(before),
      versionUri(after),
      title,
      options,
    );
  else await vscode.commands.executeCommand("vscode.open", versionUri(shown), options, title);
}

async function pickScope({ tasks, phases, branch }: RunView): Promise<DiffScope | undefined> {
  const changed = tasks.filter(({ commit, attempts }) => commit || attempts > 0);
  if (changed.length <= 1 && changed.every(({ commit }) => commit)) return {};
  const landed = new Set(tasks.filter(({ commit }) => commit).map(({ phase }) => phase));
  const items: (vscode.QuickPickItem & { scope: DiffScope })[] = [
    { label: t`The whole run`, description: plain(branch), scope: {} },
    ...phases
      .filter(({ id }) => landed.size > 1 && landed.has(id))
      .map(({ id, title }) => ({ label: plain(t`Phase ${id}: ${title}`), scope: { phase: id } })),
    ...changed.map(({ id, title, commit }) => ({
      label: plain(`${id} ${title}`),
      description: commit ? "" : t`not landed`,
      scope: { task: id },
    })),
  ];
  return (await vscode.window.showQuickPick(items, { placeHolder: t`Choose the changes to show` }))?.scope;
}
