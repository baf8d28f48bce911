import * as vscode from "vscode";
import type { FileVersion } from "../engine/api.ts";
import type { Workspace } from "./workspace.ts";

const SCHEME = "stepwell-version";

export function versionUri(root: string, { commit, path }: FileVersion): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify({ root, commit }) });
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
      const { root, commit }: { root: string; commit: string } = JSON.parse(uri.query);
      return workspace.project({ root }).readFile({ commit, path: uri.path.slice(1) });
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
