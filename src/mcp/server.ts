// The engine's tools over MCP on stdio. Nothing else may write to stdout.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, UserError } from "../core/errors.ts";
import type { RunOptions } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import type { Project } from "../engine/api.ts";
import { type Confirmation, TOOLS, type Tool } from "../engine/tools.ts";
import { Drives } from "./drives.ts";

/** A person may read a plan for a long time before they approve it. */
const CONFIRMATION_MS = 60 * 60_000;
const LONGEST_ERROR = 4000;

const INSTRUCTIONS =
  "Stepwell turns a goal or a plan into a branch of verified commits, using agents of its own. " +
  "Begin with start or run, then call status with “wait” until the run ends or a gate opens. " +
  "A gate is a question for the person, not for you: show it to them, and pass on their choice with answer.";

export interface ServerOptions {
  version: string;
  openProject(): Promise<Project>;
  /** The person's settings for new runs. */
  defaults: RunOptions;
  /** Spells a `stepwell` command for the person's shell. */
  commandLine(project: Project, words: string[]): string;
  signal: AbortSignal;
}

/** Serves until stdin closes or `signal` aborts, and returns when every agent has stopped. */
export async function serve(options: ServerOptions): Promise<void> {
  const mcp = new McpServer({ name: "stepwell", version: options.version }, { instructions: INSTRUCTIONS });
  const drives = new Drives();
  const calls = new Set<Promise<unknown>>();
  let opened: Project | undefined;

  /** Opened at the first call, so that a client started outside a repository is told why in a result. */
  async function currentProject(): Promise<Project> {
    if (opened) return opened;
    const project = await options.openProject();
    opened ??= project;
    return opened;
  }

  async function confirm(project: Project, asked: Confirmation, signal: AbortSignal): Promise<void> {
    const refuse = (why: string): never => {
      const command = options.commandLine(project, asked.command);
      throw new UserError(
        `Nothing was done: ${why}. Do not run this yourself, but ask the person to run it in a terminal:\n${command}`,
      );
    };
    if (!mcp.server.getClientCapabilities()?.elicitation?.form)
      refuse("this needs the person's confirmation, and this client cannot ask for it");
    const { action } = await mcp.server
      .elicitInput(
        {
          message: `${asked.title}\n\n${asked.message}`,
          requestedSchema: { type: "object", properties: {} },
        },
        { signal, timeout: CONFIRMATION_MS },
      )
      .catch((error: unknown) => refuse(`the person could not be asked (${clip(messageOf(error), 200)})`));
    if (action !== "accept")
      throw new UserError(
        "Nothing was done: the person did not confirm it. Ask them what they want instead.",
      );
  }

  async function perform(tool: Tool, input: unknown, signal: AbortSignal): Promise<string> {
    const project = await currentProject();
    if (tool.confirmation) await confirm(project, await tool.confirmation(project, input), signal);
    const { text, drive } = await tool.call(project, input, options.defaults);
    if (drive) drives.start(project, drive);
    return text;
  }

  function resultOf(text: string, isError: boolean): CallToolResult {
    const failures = drives.takeFailures().map((failure) => clip(failure, LONGEST_ERROR));
    return { isError, content: [text, ...failures].map((each) => ({ type: "text", text: each })) };
  }

  for (const tool of TOOLS) {
    const { title, description, input: inputSchema, readOnly } = tool;
    const annotations = { readOnlyHint: readOnly, destructiveHint: !!tool.confirmation };
    mcp.registerTool(tool.name, { title, description, inputSchema, annotations }, (input, { signal }) => {
      const call = perform(tool, input, signal).then(
        (text) => resultOf(text, false),
        (error: unknown) => resultOf(clip(messageOf(error), LONGEST_ERROR), true),
      );
      if (!readOnly) calls.add(call);
      return call.finally(() => calls.delete(call));
    });
  }

  let oversized = false;
  mcp.server.onerror = ({ message }) => {
    oversized ||= message.startsWith("ReadBuffer exceeded");
  };
  const closed = new Promise((resolve) => {
    // The transport closes itself on a message that is too long.
    mcp.server.onclose = () => resolve(undefined);
    process.stdin.once("end", resolve).once("close", resolve);
    options.signal.addEventListener("abort", resolve);
    if (options.signal.aborted) resolve(undefined);
  });
  await mcp.connect(new StdioServerTransport());
  await closed;
  // Closing withdraws open confirmations. A change that is under way is let finish, so that none is half made.
  await Promise.all([mcp.close(), drives.stop(), ...calls]);
  if (oversized)
    throw new UserError(
      "The client sent a message of more than 10 MiB, which is the limit. Name a file instead of sending its text.",
    );
}
