import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import { commandsOf } from "../core/listings.ts";
import {
  type Check,
  DEFAULT_LIMITS,
  DEFAULT_TASK_BUDGET,
  DEFAULT_TIMEOUTS,
  type McpServer,
  type RunOptions,
  type Settings,
} from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import {
  agentsIn,
  chooseAgents,
  type FrontEnd,
  OUTSIDE_EDITOR,
  refuseMissingAgents,
} from "./config-agents.ts";
import { type ConfigFile, readConfig } from "./config-file.ts";
import { type Config, MOST_JOBS } from "./config-schema.ts";
import { refuseSecrets } from "./config-secrets.ts";
import { type Detection, detect } from "./detect/index.ts";
import { DEFAULT_CACHES } from "./detect/paths.ts";
import { missingProgram } from "./detect/programs.ts";
import { CONFIG_PATH } from "./project-folder.ts";

export const DEFAULT_JOBS = 4;

type ProjectRunOptions = RunOptions & Pick<Settings, "subfolder">;

/** Flags over the config file over detection. What could not work is refused here, before anything is made. */
export async function resolveSettings(
  root: string,
  options: ProjectRunOptions,
  env: NodeJS.ProcessEnv,
  frontEnd: FrontEnd = OUTSIDE_EDITOR,
): Promise<{ settings: Settings; risks: string[]; conventions: string[] }> {
  const { file, found, rest } = await readSettings(root, options);
  const settings: Settings = { agents: await chooseAgents(file, options, env, frontEnd), ...rest };
  // Secrets first, because the other refusals quote commands.
  refuseSecrets(settings, agentsIn(settings.agents), env);
  await refuseMissingAgents(settings.agents, env);
  await refuseMissingPrograms(settings, env);
  return { settings, risks: risksOf(settings, found.sharedDatabase), conventions: found.conventions };
}

/** All but the agents, with no look at whether the commands could start. */
export async function readSettings(
  root: string,
  options: ProjectRunOptions,
): Promise<{ file: ConfigFile; found: Detection; rest: Omit<Settings, "agents"> }> {
  refuseBadOptions(options);
  const { subfolder } = options;
  const [file, found] = await Promise.all([readConfig(join(root, subfolder ?? "")), detect(root, subfolder)]);
  const { config } = file;
  const setup = options.setup ?? config.setup;
  const checks = options.checks?.length ? options.checks : config.checks;
  const rest: Omit<Settings, "agents"> = {
    ...(subfolder && { subfolder }),
    ...(config.mcpServers && { mcpServers: mcpServersOf(config.mcpServers) }),
    commands: {
      // `--setup ""` asks for no set-up.
      setup: setup === undefined ? found.commands.setup : [setup].flat().filter((command) => command.trim()),
      teardown: [config.teardown ?? []].flat(),
      checks:
        checks?.map((check): Check => (typeof check === "string" ? { command: check } : check)) ??
        found.commands.checks,
      relock: found.commands.relock,
    },
    detected: { setup: setup === undefined, checks: checks === undefined },
    caches: [
      ...new Set([
        ...DEFAULT_CACHES,
        ...(config.caches ?? []).map((glob) => ignoredFromTop(subfolder, glob)),
      ]),
    ],
    jobs: options.jobs ?? config.jobs ?? DEFAULT_JOBS,
    review: options.review ?? config.review ?? true,
    independent: options.independent ?? false,
    degraded: options.degraded ?? false,
    preapproved: options.yes ?? false,
    profile: config.profile ?? found.profile,
    workflow: config.workflow ?? "test-first",
    limits: { ...DEFAULT_LIMITS, ...config.limits },
    timeouts: { ...DEFAULT_TIMEOUTS, ...config.timeouts },
    budgets: { task: { ...DEFAULT_TASK_BUDGET, ...config.budgets?.task }, run: config.budgets?.run ?? {} },
  };
  return { file, found, rest };
}

/** As in .gitignore, only a pattern with a slash before its end is tied to a folder. */
function ignoredFromTop(subfolder: string | undefined, glob: string): string {
  return subfolder && /\/./.test(glob) ? `${subfolder}/${glob.replace(/^\//, "")}` : glob;
}

function mcpServersOf(entries: NonNullable<Config["mcpServers"]>): McpServer[] {
  return Object.entries(entries).map(([name, entry]) =>
    "url" in entry ? { name, headers: {}, ...entry } : { name, args: [], env: {}, ...entry },
  );
}

function refuseBadOptions({ jobs, checks, agentCommand }: RunOptions): void {
  if (jobs !== undefined && !(Number.isInteger(jobs) && jobs >= 1 && jobs <= MOST_JOBS)) {
    throw new UserError(`--jobs must be a whole number from 1 to ${MOST_JOBS}.`);
  }
  if (checks?.some((check) => !check.trim())) {
    throw new UserError(
      `--check is empty. Give a command, or set "checks": [] in ${CONFIG_PATH} to run with none.`,
    );
  }
  if (agentCommand?.trim() === "")
    throw new UserError("--agent-command is empty. Give the command that starts the agent.");
}

async function refuseMissingPrograms(
  { commands, detected }: Settings,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const refuse = async (what: string, command: string, flag: string, key: string): Promise<void> => {
    const program = await missingProgram(command, env);
    if (!program) return;
    throw new UserError(
      `The ${what} "${oneLine(command)}" cannot start: "${program}" is not installed, or not on the PATH. Install it, or give another command with ${flag} or "${key}" in ${CONFIG_PATH}.`,
    );
  };
  // A set-up that a person wrote may install anything. A detected one installs only inside the slot.
  const mayInstall = !detected.setup && commands.setup.length > 0;
  for (const command of commands.setup.slice(0, mayInstall ? 1 : undefined)) {
    await refuse(detected.setup ? "detected set-up" : "set-up", command, "--setup", "setup");
  }
  if (mayInstall && !detected.checks) return;
  for (const { command } of commands.checks)
    await refuse(detected.checks ? "detected check" : "check", command, "--check", "checks");
}

function risksOf(settings: Settings, database: string | undefined): string[] {
  if (
    !database ||
    settings.jobs === 1 ||
    commandsOf(settings.commands).some((command) => command.includes("STEPWELL_SLOT"))
  )
    return [];
  return [
    `${database} names a database, and no command uses STEPWELL_SLOT, so tasks that run at once would share it. Run with --jobs 1, or give each slot a database of its own.`,
  ];
}
