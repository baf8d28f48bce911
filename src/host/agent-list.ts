import type { AgentSpec } from "../core/settings.ts";
import {
  defaultAgentName,
  type FrontEnd,
  knownAgents,
  missingAgentProgram,
  OUTSIDE_EDITOR,
} from "./config-agents.ts";
import { readConfig } from "./config-file.ts";
import { presetOf } from "./presets.ts";

export interface ListedAgent {
  name: string;
  title: string;
  installed: boolean;
  /** The shell command that installs a built-in agent. */
  install?: string;
}

/** The agents that `--agent` can name, and the one used when it names none. */
export async function listAgents(
  root: string,
  env: NodeJS.ProcessEnv,
  frontEnd: FrontEnd = OUTSIDE_EDITOR,
): Promise<{ known: ListedAgent[]; default?: string }> {
  const { config } = await readConfig(root);
  const usable = [...knownAgents(config).values()].filter(({ kind }) => kind !== "editor" || frontEnd.editor);
  const known = await Promise.all(
    usable.map(async (agent) => ({
      name: agent.name,
      title: titleOf(agent),
      installed: !(await missingAgentProgram(agent, env)),
      install: presetOf(agent)?.install,
    })),
  );
  return { known, default: await defaultAgentName(config, env, frontEnd) };
}

function titleOf(agent: AgentSpec): string {
  const title = agent.kind === "editor" ? "The editor's chat model" : (presetOf(agent)?.title ?? agent.name);
  return agent.kind !== "command" && agent.model ? `${title} (${agent.model})` : title;
}
