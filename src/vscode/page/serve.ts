import * as vscode from "vscode";
import type { Command, Context } from "../commands/context.ts";
import { registerGuarded } from "../commands/guarded.ts";
import type { RunPages } from "./pages.ts";

const VIEW_TYPE = "stepwell.run";

/** Only registers. The pages' code is loaded when the first is opened or restored. */
export function serveRunPages(context: Context): vscode.Disposable {
  let loading: Promise<RunPages> | undefined;
  const pages = (): Promise<RunPages> => {
    loading ??= import("./pages.ts").then(({ RunPages }) => new RunPages(context, VIEW_TYPE));
    return loading;
  };
  const openRun: Command = async (_, subject) => (await pages()).openRun(subject);
  const showTranscript: Command = async (_, subject) => (await pages()).showTranscript(subject);
  return vscode.Disposable.from(
    ...registerGuarded(context, { reading: { openRun, showTranscript } }),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: async (panel, saved) => (await pages()).restore(panel, saved),
    }),
  );
}
