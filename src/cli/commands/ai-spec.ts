// ai-spec-auto's commands. They keep its flags and its exit status, so they are parsed apart from the others.
import path from "node:path";
import { text } from "node:stream/consumers";
import { t } from "@vscode/l10n";
import { Command, CommanderError, Option } from "commander";
import * as runtimeState from "../../compat/runtime-state.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { EXIT, type ExitStatus } from "../exit.ts";
import { helpLayout } from "../help.ts";
import { print, printJson, warn } from "../output.ts";
import { whole } from "../render/layout.ts";

interface Flags {
  target?: string;
  json?: boolean;
  payload?: string;
  runPlan?: string;
  stdin?: boolean;
  taskAnchor?: string;
}

type Action = runtimeState.Change | "bootstrap" | "init" | "status";

const knownFlags = () =>
  ({
    payload: ["--payload <file>", t`the payload, as JSON`],
    stdin: ["--stdin", t`read the payload from stdin`],
    runPlan: ["--run-plan <file>", t`a run plan, as JSON`],
    triggerSource: ["--trigger-source <source>", t`what started the run`],
    entry: ["--entry <role>", t`the role that started the run`],
    rawInput: ["--raw-input <text>", t`the user's request`],
    changeId: ["--change-id <id>", t`the OpenSpec change`],
    toRole: ["--to-role <role>", t`the role that works now`],
    nextRole: ["--next-role <role>", t`the role after that`],
    fromRole: ["--from-role <role>", t`the role that worked until now`],
    taskAnchor: ["--task-anchor <file>", t`replaces the run's anchor`],
    status: ["--status <status>", t`in place of the usual status`],
    message: ["--message <text>", t`the event's message`],
    eventType: ["--event-type <type>", t`the event's type`],
    gate: ["--gate <id>", t`the gate`],
    pendingGate: ["--pending-gate <id>", t`opens this gate`],
    clearPendingGate: ["--clear-pending-gate", t`drops the pending gate without approving it`],
    blockedByRole: ["--blocked-by-role <role>", t`the role that opened the gate`],
    resumeToRole: ["--resume-to-role <role>", t`the role that works after approval`],
    requiredUserAction: ["--required-user-action <text>", t`what the person has to do`],
    blockedReason: ["--blocked-reason <text>", t`why the run waits`],
    error: ["--error <text>", t`is added to the run's errors`],
  }) satisfies Record<string, [flag: string, help: string]>;

const actions = (): Record<Action, string> => ({
  bootstrap: t`begin a run from --payload or --stdin`,
  init: t`begin a run from --run-plan`,
  handoff: t`pass the run on --to-role`,
  "gate-blocked": t`stop at a --gate`,
  approve: t`clear the pending --gate`,
  pause: t`pause the run`,
  resume: t`carry on after a pause`,
  complete: t`end the run as a success`,
  fail: t`end the run with an --error`,
  cancel: t`end the run as cancelled`,
  status: t`show the status, the role, the gate and the last event`,
});

async function readPayload({
  payload,
  runPlan,
  stdin,
}: Flags): Promise<{ source: string; payload: unknown }> {
  if ([payload, runPlan, stdin].filter(Boolean).length !== 1)
    throw new UserError("Give exactly one input: a file with --payload or --run-plan, or --stdin.");
  if (stdin)
    return { source: "stdin", payload: runtimeState.parseJson(await text(process.stdin), "The input") };
  const source = path.resolve(payload || runPlan || "");
  return { source, payload: await runtimeState.readJson(source) };
}

function show({ json }: Flags, result: runtimeState.Result): void {
  const { state } = result;
  const last = state.events?.at(-1);
  const facts = {
    run_id: state.run_id,
    status: state.status,
    current_role: state.current_role ?? "n/a",
    pending_gate: state.pending_gate ?? "n/a",
    blocked_reason: state.gate_context?.blocked_reason,
    required_user_action: state.gate_context?.required_user_action,
    last_event: last && `${last.type}: ${last.message}`,
  };
  if (json) printJson(result);
  else print(Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${whole(value)}` : [])));
}

async function perform(action: Action, flags: Flags): Promise<runtimeState.Result> {
  const target = path.resolve(flags.target ?? ".");
  const anchor = flags.taskAnchor && (await runtimeState.readJson(path.resolve(flags.taskAnchor)));
  const fields = { ...flags, ...(flags.taskAnchor ? { taskAnchor: anchor } : {}) };
  if (action === "status") return runtimeState.status(target, fields);
  if (action !== "bootstrap" && action !== "init") return runtimeState.change(target, action, fields);
  return runtimeState.bootstrap(target, (await readPayload(flags)).payload, fields);
}

async function apply(flags: Flags): Promise<void> {
  const { source, payload } = await readPayload(flags);
  const { action, result } = await runtimeState.apply(path.resolve(flags.target ?? "."), payload, flags);
  const applied = { ...result, adapter_action: action, adapter_source: source, result };
  show(flags, applied);
}

function newProgram(name: string, flags: [flag: string, help: string][]): Command {
  const program = new Command(`stepwell ${name}`)
    .configureOutput({ writeErr: () => {} })
    .configureHelp(helpLayout())
    .helpOption("-h, --help", t`show this help`)
    .helpCommand("help [command]", t`show this help`)
    .exitOverride()
    .option("--target <folder>", t`the project (default: this folder)`)
    .option("--run-id <id>", t`the run (default: the current one)`)
    .option("--json", t`machine output on stdout`)
    .addOption(new Option("--pretty", t`readable output (the default)`).implies({ json: false }));
  for (const [flag, help] of flags) program.option(flag, help);
  return program;
}

/** Exits 0, also at a gate, or 1 on any error. */
async function run(program: Command, args: string[]): Promise<ExitStatus> {
  try {
    await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
    return EXIT.done;
  } catch (error) {
    const parsing = error instanceof CommanderError ? error : undefined;
    if (parsing?.exitCode === 0) return EXIT.done;
    const problem =
      parsing?.code === "commander.help" ? "name a command" : messageOf(error).replace(/^error: /, "");
    const message = parsing ? `${problem}\nSee: ${program.name()} --help` : problem;
    if (args.includes("--json")) printJson({ status: "error", message });
    warn(message);
    return EXIT.failed;
  }
}

export function runRuntimeState(args: string[]): Promise<ExitStatus> {
  const program = newProgram("runtime-state", Object.values(knownFlags()));
  for (const [action, summary] of Object.entries(actions())) {
    program
      .command(action)
      .description(summary)
      .configureHelp({ ...helpLayout(), showGlobalOptions: true })
      .action(async () => show(program.opts(), await perform(action as Action, program.opts())));
  }
  return run(program, args);
}

export function runAdapter(args: string[]): Promise<ExitStatus> {
  const program = newProgram("task-orchestrator-adapter", [knownFlags().payload, knownFlags().stdin]);
  program
    .command("apply")
    .description(t`carry out a bootstrap payload or a runtime action`)
    .configureHelp({ ...helpLayout(), showGlobalOptions: true })
    .action(() => apply(program.opts()));
  return run(program, args);
}
