import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { quote } from "shell-quote";
import type { Action } from "../permissions.ts";
import { SERVER_NAME, TOOL_NAME } from "./result-server.ts";

type Fields = Record<string, unknown>;

/** Each agent spells the name of an MCP tool in its own way. */
const OUR_TOOL = new RegExp(`^(?:mcp[_.]+)?${SERVER_NAME}[_./]+${TOOL_NAME}$`);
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
    rawInput: { ...fieldsOf(known?.rawInput), ...fieldsOf(update.rawInput) },
  };
}

/** What a tool call would do. One that does not say where it acts is for a person to judge. */
export function actionOf(call: ToolCallUpdate): Action {
  const input = fieldsOf(call.rawInput);
  const hasInput = Object.keys(input).length > 0;
  const title = call.title ?? call.name ?? "an unnamed tool";
  const command = commandOf(input.command ?? input.cmd);
  const paths = pathsOf(call, input);

  if (call.kind === "execute" && command !== undefined) {
    const folder = [input.workdir, input.cwd].find((each) => typeof each === "string");
    return { kind: "run", command, folder };
  }
  if (call.kind === "read" || call.kind === "search") {
    if (paths.length > 0) return { kind: "read", paths };
  } else if (call.kind === "edit" || call.kind === "delete" || call.kind === "move") {
    if (paths.length > 0) return { kind: "edit", paths };
  } else if (isOurTool(call, input)) {
    return { kind: "submit" };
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

function isOurTool(call: ToolCallUpdate, input: Fields): boolean {
  const gemini = fieldsOf(fieldsOf(call._meta?.["gemini-cli"]).mcp);
  return (
    OUR_TOOL.test(call.name ?? call.title ?? "") ||
    (gemini.server_name === SERVER_NAME && gemini.tool_name === TOOL_NAME) ||
    (call.kind === "execute" && input.server === SERVER_NAME && input.tool === TOOL_NAME)
  );
}

function commandOf(given: unknown): string | undefined {
  if (typeof given === "string") return given;
  if (!Array.isArray(given)) return undefined;
  const words = given.map(String);
  const [program = "", option = "", script] = words;
  const isShell = /^((\/usr)?\/bin\/)?(ba|z)?sh$/.test(program) && /^-l?c$/.test(option);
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
