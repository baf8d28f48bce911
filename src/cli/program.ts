import { t } from "@vscode/l10n";
import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { UserError } from "../core/errors.ts";
import { type AddCommand, addCommands } from "./catalogue.ts";
import type { Context } from "./context.ts";
import { EXIT, type ExitStatus } from "./exit.ts";
import { guides, overview } from "./guides.ts";
import { exitStatusText, guideText, helpLayout } from "./help.ts";
import { color } from "./output.ts";
import { suggestCommand, suggestName } from "./suggestions.ts";

function enter(folder: string): void {
  try {
    process.chdir(folder);
  } catch {
    throw new UserError(t`Cannot enter the folder ${folder}. Check the path given to -C.`);
  }
}

/** Adds to a refusal the run, task, gate or option that was probably meant. */
async function withSuggestion(error: unknown, command: Command): Promise<never> {
  if (!(error instanceof UserError)) throw error;
  const options = command.optsWithGlobals();
  const given = Object.fromEntries(
    command.registeredArguments.map((each, index) => [each.name(), command.args[index]]),
  );
  const task = given.task ?? options.task ?? given.place;
  const suggestion = await suggestName(options, { ...given, task }).catch(() => undefined);
  throw suggestion ? new UserError(`${error.message}\n${suggestion}`) : error;
}

function usageError(program: Command, error: CommanderError): UserError {
  const names = program.commands.map((each) => each.name());
  const [written] = program.args[0] === "help" ? program.args.slice(1) : program.args;
  const named = written !== undefined && names.includes(written);
  const noCommand = ["commander.help", "commander.unknownCommand"].includes(error.code);
  const problem = !noCommand
    ? [error.message.replace(/^error: /, "").replace(/\((Did you mean .*)\)$/, "$1")]
    : written === undefined
      ? [t`Name one of the commands.`]
      : [t`There is no command “${written}”.`, suggestCommand(written, names)];
  const help = named ? `stepwell ${written} --help` : "stepwell --help";
  return new UserError([...problem, t`See: ${help}`].filter(Boolean).join("\n"));
}

/** The whole command line. `done` gets the exit status of the command that it ran. */
export function buildProgram(done: (status: ExitStatus) => void): Command {
  const program = new Command("stepwell")
    .description(
      t`Runs coding agents in parallel on a goal or a plan, and lands only what passes your checks.`,
    )
    .version(version, "-V, --version", t`print the version`)
    .helpOption("-h, --help", t`show this help`)
    .enablePositionalOptions()
    // Usage errors are thrown, and then reported like any other.
    .configureOutput({ writeErr: () => {}, getOutHasColors: () => color.isColorSupported })
    .configureHelp(helpLayout())
    .addHelpText("after", () => `${guideText(overview())}\n${exitStatusText()}`)
    .exitOverride();

  const command: AddCommand = (usage, summary, perform) => {
    const added = program.command(usage).description(summary);
    added.addHelpText("after", () => guideText(guides()[added.name()] ?? overview()));
    return added.action(async () => {
      const options = added.optsWithGlobals<Context>() as Parameters<typeof perform>[0];
      if (options.directory !== undefined) enter(options.directory);
      done(await perform(options, ...added.args).catch((error: unknown) => withSuggestion(error, added)));
    });
  };
  addCommands(program, command);
  return program;
}

/** Parses the arguments, runs the command that they name, and returns its exit status. */
export async function runProgram(args: string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const program = buildProgram((ended) => {
    status = ended;
  });
  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return EXIT.done;
    throw usageError(program, error);
  }
}
