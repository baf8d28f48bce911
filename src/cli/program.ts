import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { UserError } from "../core/errors.ts";
import type { Context } from "./context.ts";
import { EXIT, type ExitStatus } from "./exit.ts";
import { EXAMPLES, OVERVIEW } from "./help.ts";
import {
  addAgentOptions,
  addPlanOptions,
  addRunOptions,
  addSharedOptions,
  independentOption,
} from "./options.ts";

// Loaded on demand, so that `status` and `--help` pay for nothing else.
const starting = () => import("./commands/start.ts");
const serving = () => import("./commands/mcp.ts");
const aiSpec = () => import("./commands/ai-spec.ts");
const examining = () => import("./commands/doctor.ts");
const running = () => import("./commands/running.ts");
const showing = () => import("./commands/showing.ts");
const steering = () => import("./commands/steering.ts");
const folders = () => import("./commands/folders.ts");
const inspecting = () => import("./commands/inspect.ts");

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch {
    throw new UserError(`Cannot enter the folder ${folder}. Check the path given to -C.`);
  }
}

/** Parses the arguments, runs the command that they name, and returns its exit status. */
export async function runProgram(args: string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const program = new Command("stepwell")
    .description(
      "Runs coding agents in parallel on a goal or a plan, and lands only what passes your checks.",
    )
    .version(version)
    .enablePositionalOptions()
    // Usage errors are thrown, and then reported like any other.
    .configureOutput({ writeErr: () => {} })
    .configureHelp({
      subcommandTerm: (each) => `${each.name()} ${each.usage().replace(/^\[options] ?/, "")}`,
    })
    .addHelpText("after", OVERVIEW)
    .exitOverride();

  /** `perform` gets the options, its own and the shared ones, and then the command's argument(s). */
  function command<Options extends Context>(
    usage: string,
    summary: string,
    perform: (options: Options, ...operands: string[]) => Promise<ExitStatus>,
  ): Command {
    const added = program.command(usage).description(summary);
    const examples = EXAMPLES[added.name()];
    if (examples) added.addHelpText("after", examples);
    return added.action(async () => {
      const options = added.optsWithGlobals() as Options;
      if (options.directory !== undefined) enter(options.directory);
      status = await perform(options, ...added.args);
    });
  }

  program.commandsGroup("Start:");
  addRunOptions(
    command(
      "start [request...]",
      "plan and run a request: a sentence, or a PRD file",
      async (options, ...words) => (await starting()).start(options, words.join(" ")),
    )
      .option("--quick", "the text is the one task: no questions, research or planning")
      .option("--research", "research first (default: only for a new project or stack)")
      .option("--no-research", "do no research"),
  ).option("-y, --yes", "take the recommended answers, approve the plan, and create a missing repository");
  addRunOptions(
    addPlanOptions(
      command("run <plan>", "run a plan, given as a file or its folder", async (options, plan) =>
        (await running()).run(options, plan),
      ),
    ),
  )
    .option(
      "--only <task>",
      "run only this task, or a phase as in “phase 2”; repeatable",
      (entry, earlier: string[] = []) => [...earlier, ...entry.split(",")],
    )
    .option("--optimize", "have the planner add files, checks, levels and true dependencies first")
    .option("-y, --yes", "approve the plan and the commands that it shows; answers no other gate");
  addPlanOptions(
    command("inspect <plan>", "show how a plan is read, and what is wrong with it", async (options, plan) =>
      (await inspecting()).inspect(options, plan),
    ),
  ).addOption(independentOption());
  command("init", "write .stepwell/config.json from what is detected (optional)", async (options) =>
    (await folders()).init(options),
  );
  addAgentOptions(
    command("doctor", "test git, the agent and the checks", async (options) =>
      (await examining()).doctor(options),
    ),
  ).option("-y, --yes", "run the repository's commands without asking");

  program.commandsGroup("Show:");
  command("status", "show a run's progress, tasks and open gates", async (options) =>
    (await showing()).status(options),
  ).option("--all", "list every task of a large plan");
  command("list", "list the repository's runs", async (options) => (await showing()).list(options));
  command("log [task]", "show the history of a run, or of a task with its logs", async (options, task) =>
    (await showing()).log(options, task),
  ).option("--full", "print every log of the task or run, whole");
  command("report", "print what was proved and what was not", async (options) =>
    (await showing()).report(options),
  );

  program.commandsGroup("Steer:");
  command("resume", "carry on with a paused, interrupted or answered run", async (options) =>
    (await running()).resume(options),
  ).option("-y, --yes", "approve the plan if it awaits approval; answers no other gate");
  command("pause", "stop the agents and keep their edits", async (options) =>
    (await steering()).pause(options),
  );
  command("cancel", "end a run; its branch stays", async (options) => (await steering()).cancel(options));
  command("answer <gate> <option>", "answer a gate's question", async (options, gate, option) =>
    (await steering()).answer(options, gate, option),
  ).option("--text <text>", "free text, for an option that takes it");
  command("retry <task>", "try a failed task again", async (options, task) =>
    (await steering()).retry(options, task),
  ).option("--text <hint>", "what the agent should do differently");
  command("skip <task>", "go on without a task", async (options, task) =>
    (await steering()).skip(options, task),
  );
  command("undo <task>", "take a landed task and its dependants off the branch", async (options, task) =>
    (await running()).undo(options, task),
  );
  command("note <task> <text...>", "tell a task's agent something", async (options, task, ...words) =>
    (await steering()).note(options, task, words.join(" ")),
  );
  command("take-over <task>", "do a task yourself, in a folder set up for it", async (options, task) =>
    (await running()).takeOver(options, task),
  );
  command("brief <task>", "print the prompt for a task that you took over", async (options, task) =>
    (await showing()).brief(options, task),
  );
  command("replan <text...>", "have the planner rewrite all that is unfinished", async (options, ...words) =>
    (await running()).replan(options, words.join(" ")),
  );

  program.commandsGroup("Finish:");
  command("open", "set up the result in a folder, and print its path", async (options) =>
    (await folders()).open(options),
  );
  command("amend <text...>", "add a task to a run, in your own words", async (options, ...words) =>
    (await running()).amend(options, words.join(" ")),
  );
  command("deliver", "merge, squash, open a pull request or keep the branch", async (options) =>
    (await running()).deliver(options),
  )
    .addOption(new Option("--merge", "merge into the base branch").conflicts(["squash", "pr"]))
    .addOption(new Option("--squash", "add to the base branch as one commit").conflicts("pr"))
    .option("--pr", "push the branch and open a pull request through gh");
  command("clean", "remove what is merged or saved elsewhere", async (options) =>
    (await folders()).clean(options),
  );

  program.commandsGroup("For other tools:");
  addAgentOptions(
    command("mcp", "serve Stepwell's tools to a chat agent, over MCP on stdio", async (options) =>
      (await serving()).mcp(options),
    ),
  );
  for (const each of [program, ...program.commands]) addSharedOptions(each);
  // These parse their own arguments.
  for (const added of [
    command("runtime-state [command...]", "read and change ai-spec-auto's run state", async (_, ...words) =>
      (await aiSpec()).runRuntimeState(words),
    ),
    command("task-orchestrator-adapter [apply...]", "apply an ai-spec-auto payload", async (_, ...words) =>
      (await aiSpec()).runAdapter(words),
    ),
  ])
    added.allowUnknownOption().helpOption(false).usage("…");

  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's options and examples");

  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return EXIT.done;
    const named = program.commands.find((each) => each.name() === program.args[0]);
    const problem =
      error.code === "commander.help" ? "name one of the commands" : error.message.replace(/^error: /, "");
    throw new UserError(`${problem}\nSee: stepwell ${named ? `${named.name()} ` : ""}--help`);
  }
}
