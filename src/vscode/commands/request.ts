import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { plain } from "../plain.ts";

interface RequestItem extends vscode.QuickPickItem {
  /** The sentence, or a document's path. */
  input(): Promise<string | undefined> | string;
}

/** A sentence, or the path of a PRD or of another tool's unfinished goal. */
export async function askRequest(
  folder: string,
  goals: { title: string; path: string }[],
): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<RequestItem>();
  const draw = (): void => {
    const typed = picker.value.trim();
    const sentence = { label: `$(rocket) ${t`Start`}`, description: `“${plain(typed)}”`, alwaysShow: true };
    // While there is text it is the only item, or a short request could match a goal's title and start that.
    picker.items = typed
      ? [{ ...sentence, input: () => typed }]
      : [
          ...goals.map((goal) => ({
            label: `$(target) ${plain(goal.title)}`,
            description: plain(t`unfinished goal · ${vscode.workspace.asRelativePath(goal.path)}`),
            input: () => goal.path,
          })),
          { label: `$(file) ${t`Start from a PRD…`}`, input: () => pickPrd(folder) },
        ];
  };
  picker.title = t`What do you want to do?`;
  picker.placeholder = t`A sentence is enough`;
  picker.ignoreFocusOut = true;
  picker.onDidChangeValue(draw);
  draw();
  const chosen = await new Promise<RequestItem | undefined>((resolve) => {
    picker.onDidAccept(() => {
      // Enter can arrive before the list has caught up with the typing.
      const typed = picker.value.trim();
      resolve(typed ? { label: typed, input: () => typed } : picker.selectedItems[0]);
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  picker.dispose();
  return chosen?.input();
}

export async function pickPrd(folder: string): Promise<string | undefined> {
  const [documents, all] = [t`Documents`, t`All files`];
  const files = await vscode.window.showOpenDialog({
    title: t`Start from PRD`,
    openLabel: t`Start`,
    defaultUri: vscode.Uri.file(folder),
    filters: {
      [documents]: ["md", "markdown", "txt", "rst", "adoc", "docx", "pdf"],
      [all]: ["*"],
    },
  });
  return files?.[0]?.fsPath;
}
