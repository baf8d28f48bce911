import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import type { Role } from "../../core/settings.ts";
import { clip, oneLine } from "../../core/text.ts";
import { unlessAborted } from "../abort.ts";
import { type Action, judgeAction } from "../policy/permissions.ts";
import { permit } from "../policy/permit.ts";
import { inputSchemaOf, resultTool, TOOL_NAME } from "../submission.ts";
import { FILE_TOOLS } from "./file-tools.ts";
import type { ToolCall, ToolDefinition } from "./port.ts";
import { PROGRAM_TOOLS } from "./program-tools.ts";
import type { Tool } from "./tool.ts";
import { roomFor, type Workplace } from "./workplace.ts";

/** The reviewer and the advisor judge what is in front of them. */
const ROLES_WITH_MCP: Role[] = ["analyst", "researcher", "planner", "implementer", "debugger"];
/** Providers take 128 tools at most. */
const MOST_EDITOR_TOOLS = 100;

export interface Outcome {
  text: string;
  malformed?: boolean;
}

/** The tools of one dispatch. Every call passes the permission policy. */
export class Toolbox {
  readonly definitions: ToolDefinition[];
  readonly #workplace: Workplace;
  readonly #submit: (given: unknown) => string;
  readonly #own: Tool[];
  readonly #editors: ToolDefinition[];

  constructor(workplace: Workplace, submit: (given: unknown) => string) {
    const { role } = workplace.dispatch.anchor;
    this.#workplace = workplace;
    this.#submit = submit;
    this.#own = [...FILE_TOOLS, ...PROGRAM_TOOLS];
    this.#editors = ROLES_WITH_MCP.includes(role) ? mcpTools(workplace) : [];
    const offered = this.#own.filter(({ writes }) => !writes || role === "implementer");
    this.definitions = [
      ...offered.map(({ name, description, input }) => ({
        name,
        description,
        inputSchema: inputSchemaOf(input),
      })),
      resultTool(role),
      ...this.#editors,
    ];
  }

  async call({ name, input }: ToolCall): Promise<Outcome> {
    const workplace = this.#workplace;
    const { editor, signal } = workplace;
    signal.throwIfAborted();
    if (name === TOOL_NAME) return { text: this.#submit(input) };
    if (this.#editors.some((each) => each.name === name)) {
      // Without its input, so that one answer covers the tool.
      const action: Action = { kind: "other", description: `Use the editor's tool ${name}` };
      return this.#perform(`${name} ${JSON.stringify(input)}`, action, async () =>
        clip(await unlessAborted(editor.invokeTool(name, input, signal), signal), roomFor(workplace)),
      );
    }
    const tool = this.#own.find((each) => each.name === name);
    if (!tool) {
      const names = this.definitions.map((each) => each.name).join(", ");
      return this.#malformed(`There is no tool "${oneLine(name, 80)}". The tools are: ${names}.`);
    }
    const { success, data, error } = tool.input.safeParse(input);
    if (!success) return this.#malformed(`The input of ${name} is not valid.\n${z.prettifyError(error)}`);
    return this.#perform(tool.title(data), tool.action(data), () => tool.run(data, workplace));
  }

  #malformed(problem: string): Outcome {
    this.#note(`[malformed] ${problem}`);
    return { text: `Error: ${problem}`, malformed: true };
  }

  async #perform(title: string, action: Action, run: () => Promise<string>): Promise<Outcome> {
    const { dispatch, watchdog, signal } = this.#workplace;
    dispatch.onActivity(oneLine(title));
    const ruling = judgeAction(action, dispatch);
    const answer = await unlessAborted(permit(ruling, dispatch, watchdog, this.#note), signal);
    if (!answer.allowed) return { text: answer.reason };
    this.#note(`[${action.kind}] ${oneLine(title, 1000)}`);
    try {
      return { text: (await run()) || "(nothing)" };
    } catch (error) {
      signal.throwIfAborted();
      this.#note(`[failed] ${messageOf(error)}`);
      return { text: `Error: ${clip(messageOf(error), 2000)}` };
    } finally {
      watchdog.heard();
    }
  }

  readonly #note = (text: string): void => this.#workplace.dispatch.log.write(`${text}\n`);
}

/** The editor's other tools act on the user's own checkout, so only those of MCP servers are offered. */
function mcpTools({ editor, model, dispatch }: Workplace): ToolDefinition[] {
  const all = editor
    .tools()
    .filter(({ name, tags }) => (tags.includes("mcp") || name.startsWith("mcp_")) && !/stepwell/i.test(name))
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  // In characters, about a tenth of the context: every request carries them.
  let room = model.maxInputTokens * 0.4;
  const fitting = all.slice(0, MOST_EDITOR_TOOLS).filter((each) => {
    room -= JSON.stringify(each).length;
    return room >= 0;
  });
  if (fitting.length < all.length) {
    dispatch.log.write(
      `[stepwell] Only ${fitting.length} of the editor's ${all.length} MCP tools fit the context.\n`,
    );
  }
  return fitting;
}
