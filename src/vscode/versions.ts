import * as vscode from "vscode";
import type { Shown } from "./review/notes.ts";
import type { Workspace } from "./workspace.ts";

const SCHEME = "stepwell-version";

/** It says all that comments need to know of the file, so a diff that is restored after a reload has them too. */
export function versionUri(shown: Shown): vscode.Uri {
  const { root, run, task, phase, commit, path, side, first, diff, landed } = shown;
  const query = JSON.stringify({ root, run, task, phase, commit, side, first, diff, landed });
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
}

export function shownAt(uri: vscode.Uri): Shown | undefined {
  return uri.scheme === SCHEME ? { ...JSON.parse(uri.query), path: uri.path.slice(1) } : undefined;
}

/** The editor keeps a multi-file diff's documents after its tab has closed, and tells of that tab only its label. */
export function versionsInTabs(
  tabs: vscode.Tab[] = vscode.window.tabGroups.all.flatMap((group) => group.tabs),
): Shown[] {
  const single = tabs.flatMap(({ input }) => {
    if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified].map(String);
    return input instanceof vscode.TabInputText ? String(input.uri) : [];
  });
  return vscode.workspace.textDocuments.flatMap(({ uri }) => {
    const shown = shownAt(uri);
    const open =
      shown && (tabs.some(({ label }) => label.includes(shown.diff)) || single.includes(String(uri)));
    return open ? shown : [];
  });
}

/** Serves files as they were at a commit. A file system, not a text provider, so that images work too. */
export function serveVersions(workspace: Workspace): vscode.Disposable {
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: () => new vscode.Disposable(() => {}),
    watch: () => new vscode.Disposable(() => {}),
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    async readFile(uri) {
      if (!vscode.workspace.isTrusted) refuse(uri);
      await workspace.ready;
      const shown = shownAt(uri) as Shown;
      return workspace.project(shown).readFile(shown);
    },
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
    isReadonly: true,
    isCaseSensitive: true,
  });
}
