import { t } from "@vscode/l10n";
import { doctor as examine, type Finding } from "../../engine/doctor.ts";
import { isInteractive, projectOptions } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { watchForInterruption } from "../interruption.ts";
import { color, print, printJson, warn } from "../output.ts";
import { block, hanging, prose, whole } from "../render/layout.ts";
import { optionsOf, type RunFlags } from "../run-flags.ts";

function findingLines({ subject, ok, message, fix }: Finding): string[] {
  return [
    ...hanging(`${ok ? color.green("✓") : color.red("✗")} `, 2, `${whole(subject)}: ${message}`),
    ...prose(fix ?? "", "    ").map(color.cyan),
  ];
}

/** Undefined if the person left the prompt. */
async function mayRun(flags: RunFlags, commands: string[]): Promise<boolean | undefined> {
  const lines = [t`To be tried, in a copy of the project:`, ...commands.flatMap((each) => block(each))];
  if (flags.json) warn(lines.join("\n"));
  else print(lines);
  const given = [flags.agentCommand, flags.setup, ...(flags.check ?? [])];
  // With no terminal there is nobody to ask, and asking for `doctor` is asking for this.
  if (flags.yes || !isInteractive(flags) || commands.every((each) => given.includes(each))) return true;
  return (await import("../display/prompt.ts")).askYesOrNo(t`Run these commands?`);
}

function verdict(ok: boolean, repairing: boolean, declined: boolean): string {
  if (repairing) return ok ? t`Every journal can be read.` : t`A journal still cannot be read.`;
  if (!ok) return t`A run could not work here yet.`;
  return declined ? t`What was tried works. The commands were not tried.` : t`A run can work here.`;
}

export async function doctor(flags: RunFlags & { repair?: boolean }): Promise<ExitStatus> {
  const left = new AbortController();
  const signal = AbortSignal.any([watchForInterruption(), left.signal]);
  let declined = false;
  const result = await examine(process.cwd(), projectOptions(), {
    ...optionsOf(flags),
    repair: flags.repair,
    signal,
    onFinding: (finding) => {
      if (!flags.json && !signal.aborted) print(findingLines(finding));
    },
    async confirm(commands) {
      const agreed = await mayRun(flags, commands);
      if (agreed === undefined) left.abort();
      signal.throwIfAborted();
      declined = !agreed;
      return !declined;
    },
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!result || signal.aborted) return EXIT.interrupted;
  if (flags.json) printJson(result);
  else print(["", (result.ok ? color.green : color.red)(verdict(result.ok, !!flags.repair, declined))]);
  return result.ok ? EXIT.done : EXIT.failed;
}
