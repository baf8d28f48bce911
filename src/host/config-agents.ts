import { isAbsolute } from "node:path";
import { UserError } from "../core/errors.ts";
import { LEVELS } from "../core/plan.ts";
import { type AgentSpec, type Agents, ROLES, type RunOptions } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { type ConfigFile, closest } from "./config-file.ts";
import type { Config } from "./config-schema.ts";
import { missingProgram } from "./detect/programs.ts";
import { PRESETS, type Preset, presetOf } from "./presets.ts";
import { findProgram } from "./process.ts";
import { CONFIG_PATH } from "./project-folder.ts";

export interface FrontEnd {
  /** Whether the editor's chat models can be used. */
  editor: boolean;
}

export const OUTSIDE_EDITOR: FrontEnd = { editor: false };
const EDITOR: AgentSpec = { kind: "editor", name: "editor" };

/** The built-in agents, then the project's. A project's agent replaces a built-in one of the same name. */
export function knownAgents(config: Config): Map<string, AgentSpec> {
  const builtIn = [...PRESETS.map(({ agent }) => agent), EDITOR];
  const own = Object.entries(config.agents ?? {}).map(([name, entry]) => specOf(name, entry));
  return new Map([...builtIn, ...own].map((agent) => [agent.name, agent]));
}

function specOf(name: string, entry: NonNullable<Config["agents"]>[string]): AgentSpec {
  if ("command" in entry) return { kind: "command", name, ...entry };
  if ("editor" in entry) return { kind: "editor", name, ...entry.editor };
  if ("acp" in entry) {
    const { acp, env = {}, ...choices } = entry;
    return { kind: "acp", name, command: acp[0], args: acp.slice(1), env, ...choices };
  }
  const { preset, env, ...choices } = entry;
  // The schema allows no other names.
  const { agent } = PRESETS.find((each) => each.agent.name === preset) as Preset;
  return { ...agent, name, env: { ...agent.env, ...env }, ...choices };
}

/** The agent's program, if it is surely not installed. Only looks, and starts nothing. */
export async function missingAgentProgram(
  agent: AgentSpec,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  if (agent.kind === "editor") return undefined;
  if (agent.kind === "command") return missingProgram(agent.command, env);
  if (/[\\/]/.test(agent.command) && !isAbsolute(agent.command)) return undefined;
  return (await findProgram(agent.command, { ...env, ...agent.env })) ? undefined : agent.command;
}

export async function defaultAgentName(
  config: Config,
  env: NodeJS.ProcessEnv,
  { editor }: FrontEnd,
): Promise<string | undefined> {
  if (config.agent !== undefined) return config.agent;
  const known = knownAgents(config);
  for (const { agent } of PRESETS) {
    if (!(await missingAgentProgram(known.get(agent.name) ?? agent, env))) return agent.name;
  }
  return editor ? EDITOR.name : undefined;
}

export async function chooseAgents(
  { config, where }: ConfigFile,
  options: RunOptions,
  env: NodeJS.ProcessEnv,
  frontEnd: FrontEnd,
): Promise<Agents> {
  const known = knownAgents(config);
  const named = (name: string, ...setting: string[]): AgentSpec => {
    const agent = known.get(name);
    const place = setting.length > 0 ? `${where(...setting)}: ` : "";
    if (agent?.kind === "editor" && !frontEnd.editor) {
      throw new UserError(
        `${place}The agent "${name}" is one of the editor's models, which work only there. Start the run in the editor, or choose another agent.`,
      );
    }
    if (agent) return agent;
    const near = closest(name, [...known.keys()]);
    throw new UserError(
      `${place}Unknown agent "${oneLine(name, 60)}". ${near ? `Did you mean "${near}"? ` : ""}` +
        `Use one of ${[...known.keys()].join(", ")}, define it under "agents" in ${CONFIG_PATH}, or pass --agent-command.`,
    );
  };
  if (options.agent !== undefined && options.agentCommand !== undefined) {
    throw new UserError("--agent and --agent-command both choose the agent. Pass only one of them.");
  }
  let flagged: AgentSpec | undefined;
  if (options.agent !== undefined) flagged = named(options.agent);
  if (options.agentCommand !== undefined)
    flagged = { kind: "command", name: "command", command: options.agentCommand };

  const name = flagged?.name ?? (await defaultAgentName(config, env, frontEnd));
  if (name === undefined) throw noAgent(config);
  const agents: Agents = { default: flagged ?? named(name, "agent"), roles: {} };
  for (const role of ROLES) {
    const configured = config.roles?.[role];
    if (configured === undefined) continue;
    if (!flagged) agents.roles[role] = named(configured, "roles", role);
    else if (role === "advisor") agents.roles[role] = flagged;
  }
  for (const level of flagged ? [] : LEVELS) {
    const configured = config.levels?.[level];
    if (configured) agents.levels = { ...agents.levels, [level]: named(configured, "levels", level) };
  }
  if (config.strongerAgent) agents.stronger = named(config.strongerAgent, "strongerAgent");
  if (config.fallbackAgent) agents.fallback = named(config.fallbackAgent, "fallbackAgent");
  return agents;
}

function noAgent(config: Config): UserError {
  const own = Object.keys(config.agents ?? {});
  return new UserError(
    [
      `No agent is named, and no built-in one is installed. Pass --agent ${own.length > 0 ? own.join("|") : "<name>"} or --agent-command "<shell command>", set "agent" in ${CONFIG_PATH}, or install one:`,
      ...PRESETS.map(({ agent, install }) => `  ${agent.name}: ${install}`),
    ].join("\n"),
  );
}

export function agentsIn({ default: main, roles, levels = {}, stronger, fallback }: Agents): AgentSpec[] {
  return [...new Set([main, ...Object.values(roles), ...Object.values(levels), stronger, fallback])].filter(
    (agent) => agent !== undefined,
  );
}

/** As a person would type it. The editor's models have none. */
export function commandLineOf(agent: AgentSpec): string | undefined {
  if (agent.kind === "editor") return undefined;
  return agent.kind === "command" ? agent.command : [agent.command, ...agent.args].join(" ");
}

export function howToInstall(agent: AgentSpec): string {
  const install = presetOf(agent)?.install;
  return install
    ? `Install it with "${install}", or choose another agent.`
    : "Install it, or correct the agent's command.";
}

export async function refuseMissingAgents(agents: Agents, env: NodeJS.ProcessEnv): Promise<void> {
  for (const agent of agentsIn(agents)) {
    const program = await missingAgentProgram(agent, env);
    if (!program) continue;
    const who = agent.name === "command" ? "The agent's command" : `The agent "${agent.name}"`;
    throw new UserError(
      `${who} cannot start: "${program}" is not installed, or not on the PATH. ${howToInstall(agent)}`,
    );
  }
}
