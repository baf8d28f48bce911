import type { McpServer } from "../core/settings.ts";
import type { Dispatch } from "./port.ts";

export type ServerUse = Pick<Dispatch, "mcpServers" | "env" | "variables" | "log">;

/** The servers with each `${NAME}` filled in. No role needs one, so one that lacks a variable is left out. */
export function serversFor({ mcpServers, env, variables, log }: ServerUse): McpServer[] {
  const values = { ...env, ...variables };
  return mcpServers.flatMap((server): McpServer[] => {
    const unset = new Set<string>();
    const fill = (text: string): string =>
      text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
        if (values[name] === undefined) unset.add(name);
        return values[name] ?? "";
      });
    const fillAll = (texts: Record<string, string>): Record<string, string> =>
      Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
    const { name } = server;
    const filled: McpServer =
      "url" in server
        ? { name, url: fill(server.url), headers: fillAll(server.headers) }
        : { name, command: fill(server.command), args: server.args.map(fill), env: fillAll(server.env) };
    if (unset.size === 0) return [filled];
    log.write(`[stepwell] The MCP server ${name} is left out: ${[...unset].join(", ")} is not set.\n`);
    return [];
  });
}

/** In the form that most agents' own MCP files have. */
export function mcpConfigOf(servers: McpServer[]): string {
  const entries = servers.map(({ name, ...rest }) => [
    name,
    { type: "url" in rest ? "http" : "stdio", ...rest },
  ]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) }, null, 2);
}
