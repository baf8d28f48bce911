import * as z from "zod";
import { printable } from "../../core/text.ts";
import type { Log } from "../../host/log.ts";
import { type RunOptions, type RunResult, runProgram, runShell } from "../../host/process.ts";
import { type Tool, tool } from "./tool.ts";
import { roomFor, type Workplace } from "./workplace.ts";

const CUT = "\n[… cut …]\n";

/** Runs a program in the slot. Of long output it keeps the start and the end, where errors are. */
async function capture(
  workplace: Workplace,
  seconds: number,
  start: (options: RunOptions) => Promise<RunResult>,
  copy?: Log,
): Promise<RunResult & { output: string }> {
  const { dispatch, watchdog, signal } = workplace;
  const room = roomFor(workplace);
  const head = Math.floor(room / 3);
  let output = "";
  const log: Log = {
    write(text) {
      watchdog.heard();
      copy?.write(text);
      output += text;
      if (output.length > room) output = output.slice(0, head) + CUT + output.slice(head + CUT.length - room);
    },
    tail: () => output,
    close: async () => {},
  };
  const result = await start({
    cwd: dispatch.folder,
    env: { ...dispatch.env, ...dispatch.variables },
    log,
    timeoutMs: seconds * 1000,
    // Short of the agent's own limit, so that a command that hangs is the model's problem and not its end.
    silenceMs: dispatch.silenceMs * 0.9,
    signal,
    onProcess: dispatch.onProcess,
  });
  return { ...result, output: printable(output).trimEnd() };
}

const search = tool({
  name: "search",
  description: "Finds lines in the project's files, leaving out those that git ignores.",
  input: z.object({
    pattern: z.string().min(1).describe("An extended regular expression, as for grep -E."),
    path: z.string().default(".").describe("A folder, a file, or a glob such as *.ts."),
    ignoreCase: z.boolean().optional(),
    namesOnly: z.boolean().optional().describe("Return only the names of the files that match."),
  }),
  title: (input) => `Search for ${input.pattern}`,
  action: (input) => ({ kind: "read", paths: [input.path] }),
  async run({ pattern, path, ignoreCase, namesOnly }, workplace) {
    const flags = `-EI${ignoreCase ? "i" : ""}${namesOnly ? "l" : "n"}`;
    const args = [
      "-c",
      "core.quotePath=false",
      "grep",
      "--untracked",
      flags,
      "-e",
      pattern,
      "--",
      path || ".",
    ];
    const { exit, output } = await capture(workplace, 60, (options) => runProgram("git", args, options));
    if (exit !== 0 && exit !== 1) throw new Error(output || "The search took too long.");
    return output || "No match.";
  },
});

const run = tool({
  name: "run_command",
  description: `Runs a command in ${process.platform === "win32" ? "cmd.exe" : "sh"} at the project's root, with no input. What it leaves running is ended.`,
  input: z.object({
    command: z.string().min(1),
    seconds: z.number().positive().default(600).describe("After this it is ended."),
  }),
  title: (input) => input.command,
  action: (input) => ({ kind: "run", command: input.command }),
  async run({ command, seconds }, workplace) {
    const start = (options: RunOptions): Promise<RunResult> => runShell(command, options);
    const { exit, timedOut, output } = await capture(workplace, seconds, start, workplace.dispatch.log);
    return `${output}\n[${timedOut ? "It took too long, and was ended." : `Exit status ${exit}.`}]`.trim();
  },
});

export const PROGRAM_TOOLS: Tool[] = [search, run];
