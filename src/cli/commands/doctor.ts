import { doctor as examine, type Finding } from "../../engine/doctor.ts";
import { isInteractive, projectOptions } from "../context.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { watchForInterruption } from "../interruption.ts";
import { color, print, printJson, warn } from "../output.ts";
import { block, whole } from "../render/layout.ts";
import { optionsOf, type RunFlags } from "../run-flags.ts";

function findingLines({ subject, ok, message, fix }: Finding): string[] {
  const [first = "", ...rest] = block(message, "    ");
  return [
    `${ok ? color.green("✓") : color.red("✗")} ${color.bold(whole(subject))}: ${first.trimStart()}`,
    ...rest,
    ...block(fix ?? "", "    ").map(color.cyan),
  ];
}

/** Undefined if the person left the prompt. */
async function mayRun(flags: RunFlags, commands: string[]): Promise<boolean | undefined> {
  const lines = ["To be tried, in a copy of the project:", ...commands.flatMap((each) => block(each))];
  if (flags.json) warn(lines.join("\n"));
  else print(lines);
  const given = [flags.agentCommand, flags.setup, ...(flags.check ?? [])];
  // With no terminal there is nobody to ask, and asking for `doctor` is asking for this.
  if (flags.yes || !isInteractive(flags) || commands.every((each) => given.includes(each))) return true;
  return (await import("../display/prompt.ts")).askYesOrNo("Run these commands?");
}

export async function doctor(flags: RunFlags): Promise<ExitStatus> {
  const left = new AbortController();
  const signal = AbortSignal.any([watchForInterruption(), left.signal]);
  let declined = false;
  const result = await examine(process.cwd(), projectOptions(), {
    ...optionsOf(flags),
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
  const good = declined
    ? "What was tried works. The commands were not tried."
    : color.green("A run can work here.");
  if (flags.json) printJson(result);
  else print(["", result.ok ? good : color.red("A run could not work here yet.")]);
  return result.ok ? EXIT.done : EXIT.failed;
}
