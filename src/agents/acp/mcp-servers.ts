import type { McpServer } from "@agentclientprotocol/sdk";
import type { AgentSpec } from "../../core/settings.ts";
import { presetOf } from "../../host/presets.ts";
import { findProgram } from "../../host/process.ts";
import { type ServerUse, serversFor } from "../mcp-servers.ts";

/** The user's MCP servers, as ACP names them. */
export function acpServersFor(agent: AgentSpec, use: ServerUse): Promise<McpServer[]> {
  const pairs = (values: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(values).map(([name, value]) => ({ name, value }));
  const servers = serversFor(use).filter((server) => {
    if ("url" in server || !presetOf(agent)?.httpServersOnly) return true;
    use.log.write(
      `[stepwell] The MCP server ${server.name} is left out: ${agent.name} takes only those with a URL.\n`,
    );
    return false;
  });
  return Promise.all(
    servers.map(async (server): Promise<McpServer> => {
      const { name } = server;
      if ("url" in server) return { type: "http", name, url: server.url, headers: pairs(server.headers) };
      // The protocol asks for an absolute path. A relative one is the agent's to find, in the slot.
      const found = /[\\/]/.test(server.command) ? undefined : await findProgram(server.command, use.env);
      return { name, command: found ?? server.command, args: server.args, env: pairs(server.env) };
    }),
  );
}
