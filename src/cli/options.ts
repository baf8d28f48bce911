// The options that several commands take.
import { type Command, InvalidArgumentError, Option } from "commander";

const WITHOUT_A_RUN = ["start", "run", "inspect", "init", "doctor", "list", "mcp"];

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

function notBlank(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError("It must not be empty.");
  return text;
}

function repeatable(text: string, earlier: string[] = []): string[] {
  return [...earlier, notBlank(text)];
}

export function addSharedOptions(command: Command): void {
  if (!WITHOUT_A_RUN.includes(command.name())) {
    const fallback = command.name() === "clean" ? "every run" : "the latest";
    command.option("--run <id>", `the run to act on (default: ${fallback})`, notBlank);
  }
  if (command.name() !== "mcp") command.option("--json", "machine output on stdout");
  command.option("-C, --directory <folder>", "act as if started in this folder");
}

/** Who does the work, and what judges it. */
export function addAgentOptions(command: Command): Command {
  return command
    .option("--agent <name>", "a built-in or configured agent", notBlank)
    .addOption(
      new Option("--agent-command <command>", "a shell command that acts as the agent, in every role")
        .argParser(notBlank)
        .conflicts("agent"),
    )
    .option(
      "--check <command>",
      "a project check; repeatable; replaces configured and detected ones",
      repeatable,
    )
    .option("--setup <command>", "prepares each working copy, such as by installing dependencies");
}

export function independentOption(): Option {
  return new Option("--independent", "the plan's tasks do not depend on their order");
}

export function addRunOptions(command: Command): Command {
  return addAgentOptions(command)
    .option("--jobs <n>", "tasks at once", positiveInteger)
    .option(
      "--base <branch>",
      "what the run builds on and is delivered to (default: the current branch)",
      notBlank,
    )
    .addOption(independentOption())
    .option("--no-review", "no model reviews of L0 and L1 tasks or of phases")
    .option("--degraded", "one continuing agent context does all the work as one unit");
}

export function addPlanOptions(command: Command): Command {
  return command.option(
    "--tag <name>",
    "which of a Task Master file's tags (default: its current one)",
    notBlank,
  );
}
