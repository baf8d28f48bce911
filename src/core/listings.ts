import { ENGLISH, type Translator } from "./language.ts";
import type { Plan, Requirement } from "./plan.ts";
import type { AgentSpec, Agents, Commands, McpServer, Settings } from "./settings.ts";

const indented = (line: string): string => `  ${line}`;

/** In full, never shortened: a person approves the very text that will run. */
export function listCommands(t: Translator, commands: Commands): string[] {
  return [
    ...commands.setup.map((command) => t`set-up: ${command}`),
    ...commands.checks.map(({ command, paths, when }) => {
      const limits = [when === "phase" && t`at the end of a phase`, paths && t`for ${t.list(paths)}`].filter(
        (limit) => typeof limit === "string",
      );
      return limits.length > 0 ? t`check (${t.clauses(limits)}): ${command}` : t`check: ${command}`;
    }),
    ...commands.teardown.map((command) => t`teardown: ${command}`),
    ...commands.relock.map(({ file, command }) => t`after a conflict in ${file}: ${command}`),
  ].map(indented);
}

export function listOwnChecks(t: Translator, tasks: Plan["tasks"]): string[] {
  return tasks
    .flatMap((task) => task.verify.map((command) => t`check of task ${task.id}: ${command}`))
    .map(indented);
}

export function listRequirements(t: Translator, requirements: Requirement[]): string[] {
  return requirements.map(({ id, priority, text }) => t`${id} (${t.word(priority)}): ${text}`);
}

function describeAgent(t: Translator, agent: AgentSpec): string {
  if (agent.kind === "command") return agent.command;
  if (agent.kind === "editor")
    return agent.model ? t`the editor's chat model ${agent.model}` : t`the editor's chat model`;
  const variables = Object.entries(agent.env).map(([name, value]) => `${name}=${value}`);
  return `${agent.name} (${[...variables, agent.command, ...agent.args].join(" ")})`;
}

function describeServer(server: McpServer): string {
  if ("url" in server)
    return `${server.url} ${Object.entries(server.headers)
      .map(([name, value]) => `${name}: ${value}`)
      .join(", ")}`.trim();
  return [
    ...Object.entries(server.env).map(([name, value]) => `${name}=${value}`),
    server.command,
    ...server.args,
  ].join(" ");
}

/** Every program that the settings name, as the text that a person approves. */
export function programsOf({ agents, mcpServers = [] }: Pick<Settings, "agents" | "mcpServers">): string[] {
  const all = [agents.default, ...othersOf(agents).map(([, agent]) => agent)];
  return [...all.map((agent) => describeAgent(ENGLISH, agent)), ...mcpServers.map(describeServer)];
}

export function commandsOf({ setup, teardown, checks }: Commands): string[] {
  return [...setup, ...teardown, ...checks.map((check) => check.command)];
}

function othersOf({ roles, levels, stronger, fallback }: Agents): [string, AgentSpec][] {
  return Object.entries({ ...roles, ...levels, stronger, fallback }).flatMap(([role, agent]) =>
    agent ? [[role, agent]] : [],
  );
}

export function listAgents(t: Translator, { agents, mcpServers = [] }: Settings): string[] {
  return [
    `  ${describeAgent(t, agents.default)}`,
    ...othersOf(agents).map(([role, agent]) => `  ${role}: ${describeAgent(t, agent)}`),
    ...(mcpServers.length > 0 ? [t`MCP servers:`] : []),
    ...mcpServers.map((server) => `  ${server.name}: ${describeServer(server)}`),
  ];
}
