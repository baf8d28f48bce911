// The editor's chat models, as the tool loop needs them. The extension adapts `vscode.lm` to this.

export interface LanguageModel {
  /**
   * Every chat model on offer, the most suitable first, less those known not to call tools. An empty
   * list opens a gate, so in a window that has just opened, wait a little for the providers.
   */
  models(): Promise<ChatModel[]>;
  /** What the editor offers besides, such as the tools of its MCP servers. Never Stepwell's own. */
  tools(): EditorTool[];
  /** The text of the tool's result. */
  invokeTool(name: string, input: object, signal: AbortSignal): Promise<string>;
}

export interface ChatModel {
  id: string;
  family: string;
  name: string;
  maxInputTokens: number;
  countTokens(text: string, signal: AbortSignal): Promise<number>;
  /** One request. A refusal is a `ModelError`; any other error is judged by its words. */
  request(messages: Message[], tools: ToolDefinition[], signal: AbortSignal): AsyncIterable<Text | ToolCall>;
}

/** There is no system role. The results of an assistant's calls are all that the next message holds. */
export type Message =
  { role: "user"; parts: Text[] | ToolResult[] } | { role: "assistant"; parts: (Text | ToolCall)[] };

export interface Text {
  kind: "text";
  text: string;
}

export interface ToolCall {
  kind: "call";
  id: string;
  name: string;
  input: object;
}

export interface ToolResult {
  kind: "result";
  /** The call's. */
  id: string;
  text: string;
}

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  inputSchema?: object;
}

export interface EditorTool extends ToolDefinition {
  tags: readonly string[];
}

/**
 * In `vscode.LanguageModelError`'s codes, `consent` is `NoPermissions` and `not-found` is `NotFound`.
 * `Blocked` is `quota` where it speaks of a quota or a rate limit, and otherwise `blocked`.
 */
export type ModelErrorKind = "consent" | "quota" | "blocked" | "not-found" | "other";

/** Any error with such a `kind`: `Object.assign(new Error(message), { kind })`. */
export interface ModelError extends Error {
  kind: ModelErrorKind;
}
