import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { quote } from "shell-quote";
import { SHELL } from "../policy/commands.ts";
import type { Action } from "../policy/permissions.ts";
import { TOOL_NAME } from "../submission.ts";
import { SERVER_NAME } from "./result-server.ts";

type Fields = Record<string, unknown>;

const PATH_FIELD = /^(?:(?:file|dir|absolute|notebook|old|new|move)_?)?paths?$|^(?:source|destination)$/i;

/** An update holds only what changed, and a permission request may hold no more than the id. */
export function mergeToolCall(known: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const changed = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
  return {
    ...known,
    ...Object.fromEntries(changed),
    toolCallId: update.toolCallId,
    // OpenCode asks about a path outside the folder as kind "other", and with part of the input.
    kind: update.kind && update.kind !== "other" ? update.kind : (known?.kind ?? update.kind),
    // Copilot CLI names a tool's server in its first title alone.
    name: update.name ?? known?.name ?? update.title,
    rawInput: { ...fieldsOf(known?.rawInput), ...fieldsOf(update.rawInput) },
  };
}

/** What a tool call would do. One that does not say where it acts is for a person to judge. */
export function actionOf(call: ToolCallUpdate, servers: string[] = []): Action {
  const input = fieldsOf(call.rawInput);
  const hasInput = Object.keys(input).length > 0;
  const title = call.title ?? call.name ?? "an unnamed tool";
  const command = commandOf(input.command ?? input.cmd);
  const paths = pathsOf(call, input);
  const mcp = mcpToolOf(call, input, [SERVER_NAME, ...servers]);

  if (call.kind === "execute" && command !== undefined) {
    const folder = [input.workdir, input.cwd].find((each) => typeof each === "string");
    return { kind: "run", command, folder };
  }
  if (call.kind === "read" || call.kind === "search") {
    if (paths.length > 0) return { kind: "read", paths };
  } else if (call.kind === "edit" || call.kind === "delete" || call.kind === "move") {
    if (paths.length > 0) return { kind: "edit", paths };
  } else if (mcp) {
    if (mcp.server === SERVER_NAME && mcp.tool === TOOL_NAME) return { kind: "submit" };
    // Without its input, so that one answer covers the tool.
    return { kind: "other", description: `Use the tool ${mcp.tool} of the MCP server ${mcp.server}` };
  } else if (call.kind === "fetch" && typeof input.url === "string" && URL.canParse(input.url)) {
    return { kind: "other", description: `Fetch pages from ${new URL(input.url).host || input.url}` };
  } else if (call.kind === "fetch" && typeof input.query === "string") {
    return { kind: "other", description: "Search the web" };
  } else if (call.kind === "execute" && !hasInput && call.title) {
    // Gemini gives no input: the title is the command, and a note names any other folder.
    const folder = /^\[in (.*?)\](?: [([]|$)/.exec(textsOf(call)[0] ?? "")?.[1];
    return { kind: "run", command: call.title, folder };
  }
  return { kind: "other", description: `Use ${title}${hasInput ? ` with ${JSON.stringify(input)}` : ""}` };
}

export function textsOf(call: ToolCallUpdate): string[] {
  return (call.content ?? []).flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? [part.content.text] : [],
  );
}

/** Each agent names the tool of an MCP server in its own way. */
function mcpToolOf(
  call: ToolCallUpdate,
  input: Fields,
  servers: string[],
): { server: string; tool: string } | undefined {
  const gemini = fieldsOf(fieldsOf(call._meta?.["gemini-cli"]).mcp);
  const codex = call.kind === "execute" ? input : {};
  for (const server of servers) {
    const tool = [
      new RegExp(`^(?:mcp[_.]+)?${server}[_./-]+([\\w.-]+)$`).exec(call.name ?? call.title ?? "")?.[1],
      gemini.server_name === server && gemini.tool_name,
      codex.server === server && codex.tool,
    ].find((each) => typeof each === "string");
    if (tool) return { server, tool };
  }
  return undefined;
}

function commandOf(given: unknown): string | undefined {
  if (typeof given === "string") return given;
  if (!Array.isArray(given)) return undefined;
  const words = given.map(String);
  const [program = "", option = "", script] = words;
  const isShell = SHELL.test(program) && /^-l?c$/.test(option);
  return isShell && words.length === 3 ? script : quote(words);
}

function pathsOf(call: ToolCallUpdate, input: Fields): string[] {
  return [
    // OpenCode lists the file's folder as well, which it would be given only by "always".
    ...(call.locations ?? []).map(({ path }) => path).filter((path) => path !== input.parentDir),
    ...(call.content ?? []).flatMap((content) => (content.type === "diff" ? [content.path] : [])),
    ...Object.entries(input).flatMap(([field, value]) => (PATH_FIELD.test(field) ? [value].flat() : [])),
  ].filter((each): each is string => typeof each === "string" && each !== "");
}

function fieldsOf(value: unknown): Fields {
  if (value === undefined || value === null) return {};
  return typeof value === "object" ? (value as Fields) : { value };
}
