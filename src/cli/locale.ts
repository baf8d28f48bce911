import path from "node:path";
import { config } from "@vscode/l10n";
import { projectOptions } from "./context.ts";

/** Loads the translation of the CLI's own words. A run's words follow the language of its goal instead. */
export function adoptLocale({ LC_ALL, LC_MESSAGES, LANG }: NodeJS.ProcessEnv): void {
  if (/^zh(?![a-z])/i.test(LC_ALL || LC_MESSAGES || LANG || ""))
    config({ fsPath: path.join(projectOptions().resources, "l10n", "cli.zh-cn.json") });
}
