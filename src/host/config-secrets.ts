// Settings are kept in the run's journal, so none may hold a secret.
import { UserError } from "../core/errors.ts";
import { commandsOf } from "../core/listings.ts";
import type { AgentSpec, McpServer, Settings } from "../core/settings.ts";
import { commandLineOf } from "./config-agents.ts";
import { findSecret, secretValues } from "./secrets.ts";

const INHERIT = "Export it as an environment variable instead: agents and commands inherit it.";
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is the syntax of the setting
const REFER = "Export it as an environment variable, and write ${NAME} in its place.";

function addressOf(server: McpServer): string {
  return "url" in server ? server.url : [server.command, ...server.args].join(" ");
}

export function refuseSecrets(
  { commands, mcpServers = [] }: Pick<Settings, "commands" | "mcpServers">,
  agents: AgentSpec[],
  env: NodeJS.ProcessEnv,
): void {
  const own = secretValues(env);
  const refuse = (holder: string, text: string, advice: string, known = own): void => {
    const kind =
      findSecret(text) ??
      (known.some((value) => text.includes(value)) ? "the value of a secret variable" : undefined);
    if (!kind) return;
    throw new UserError(
      `${holder} holds a secret (${kind}), and settings are kept in the run's journal. ${advice}`,
    );
  };
  for (const command of commandsOf(commands)) refuse("A set-up, teardown or check command", command, INHERIT);
  for (const agent of agents) {
    refuse(`The command of the agent "${agent.name}"`, commandLineOf(agent) ?? "", INHERIT);
    for (const [name, value] of Object.entries(agent.kind === "acp" ? agent.env : {})) {
      refuse(`The variable ${name} of the agent "${agent.name}"`, `${name}=${value}`, INHERIT);
    }
  }
  for (const server of mcpServers) {
    refuse(`The MCP server "${server.name}"`, addressOf(server), REFER);
    for (const [name, value] of Object.entries("url" in server ? server.headers : server.env)) {
      // A server's token has no known shape, so its name has to give it away.
      const asVariable = name.replaceAll("-", "_").replace(/authorization$/i, "AUTH");
      const written = value.includes("${") ? [] : secretValues({ [asVariable]: value });
      refuse(`${name} of the MCP server "${server.name}"`, `${name}=${value}`, REFER, [...own, ...written]);
    }
  }
}
