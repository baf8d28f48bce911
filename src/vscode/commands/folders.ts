import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { plain } from "../plain.ts";

type Opener = (folder: vscode.Uri, name: string) => unknown;

const places = (): (vscode.QuickPickItem & { open: Opener })[] => [
  {
    label: `$(empty-window) ${t`In a new window`}`,
    open: (folder) => vscode.commands.executeCommand("vscode.openFolder", folder, { forceNewWindow: true }),
  },
  {
    label: `$(go-to-file) ${t`Its files, in this window`}`,
    async open(folder) {
      const files = await vscode.window.showOpenDialog({ defaultUri: folder, canSelectMany: true });
      for (const file of files ?? [])
        await vscode.commands.executeCommand("vscode.open", file, { preview: false });
    },
  },
  {
    label: `$(terminal) ${t`In a terminal`}`,
    open: (cwd, name) => vscode.window.createTerminal({ name: plain(name), cwd }).show(),
  },
];

/** Asks where to open a folder, and only then for the folder, which may take a while to make. */
export async function openFolder(
  what: string,
  name: string,
  folder: () => Thenable<string> | string,
): Promise<void> {
  const place = await vscode.window.showQuickPick(places(), { placeHolder: plain(what) });
  if (place) await place.open(vscode.Uri.file(await folder()), name);
}
