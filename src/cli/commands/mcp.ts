import { t } from "@vscode/l10n";
import { version } from "../../../package.json";
import { serve } from "../../mcp/server.ts";
import { currentProject } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { watchForInterruption } from "../interruption.ts";
import { warn } from "../output.ts";
import { spell } from "../render/command-line.ts";
import { optionsOf, type RunFlags } from "../run-flags.ts";

export async function mcp(flags: RunFlags): Promise<ExitStatus> {
  if (process.stdin.isTTY)
    warn(t`Serving MCP on stdin and stdout. An MCP client starts this; Ctrl-C stops it.`);
  await serve({
    version,
    openProject: currentProject,
    defaults: optionsOf(flags),
    // The person's terminal may be anywhere.
    commandLine: (project, words) => spell({ directory: project.folder }, words),
    signal: watchForInterruption(),
  });
  return EXIT.done;
}
