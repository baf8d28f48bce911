// The editor's chat models and tools, as the engine's `LanguageModel`.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ChatModel, LanguageModel, Message, Text, ToolCall, ToolDefinition } from "../../engine/api.ts";
import { tokenOf } from "./cancellation.ts";
import { toModelError } from "./errors.ts";

/** Every tool that package.json contributes starts with this. */
export const OWN_TOOLS = "stepwell_";

export const editorModels: LanguageModel = {
  async models() {
    const wanted = vscode.workspace.getConfiguration("stepwell").get<string>("model")?.trim();
    const rank = ({ id, family }: vscode.LanguageModelChat): number =>
      id === wanted ? 0 : family === wanted ? 1 : 2;
    const models = (await vscode.lm.selectChatModels()).filter(mayCallTools);
    return models.sort((one, other) => rank(one) - rank(other)).map(adapt);
  },

  // With Stepwell's own tools an agent could steer the run that judges it.
  tools: () =>
    vscode.lm.tools
      .filter(({ name }) => !name.startsWith(OWN_TOOLS))
      .map(({ name, description, inputSchema, tags }) => ({ name, description, inputSchema, tags })),

  async invokeTool(name, input, signal) {
    const options = { input, toolInvocationToken: undefined };
    const { content } = await vscode.lm.invokeTool(name, options, tokenOf(signal));
    return content
      .flatMap((part) => (part instanceof vscode.LanguageModelTextPart ? [part.value] : []))
      .join("\n");
  },
};

/** Only newer editors say, and their typings do not. */
function mayCallTools(model: vscode.LanguageModelChat): boolean {
  return (
    (model as { capabilities?: { supportsToolCalling?: boolean } }).capabilities?.supportsToolCalling !==
    false
  );
}

function adapt(model: vscode.LanguageModelChat): ChatModel {
  const { id, family, name, maxInputTokens } = model;
  return {
    ...{ id, family, name, maxInputTokens },
    countTokens: async (text, signal) => model.countTokens(text, tokenOf(signal)),
    request: (messages, tools, signal) => request(model, messages, tools, signal),
  };
}

async function* request(
  model: vscode.LanguageModelChat,
  messages: Message[],
  tools: ToolDefinition[],
  signal: AbortSignal,
): AsyncIterable<Text | ToolCall> {
  try {
    // The editor shows this when it asks for consent, on the first request.
    const justification = t`Stepwell uses it to plan, implement and review the runs that you start.`;
    const options = { tools, justification };
    const { stream } = await model.sendRequest(messages.map(toChatMessage), options, tokenOf(signal));
    for await (const part of stream) {
      if (part instanceof vscode.LanguageModelTextPart) yield { kind: "text", text: part.value };
      else if (part instanceof vscode.LanguageModelToolCallPart)
        yield { kind: "call", id: part.callId, name: part.name, input: part.input };
    }
  } catch (error) {
    throw toModelError(error);
  }
}

function toChatMessage(message: Message): vscode.LanguageModelChatMessage {
  const text = (value: string): vscode.LanguageModelTextPart => new vscode.LanguageModelTextPart(value);
  if (message.role === "user") {
    return vscode.LanguageModelChatMessage.User(
      message.parts.map((part) =>
        part.kind === "text"
          ? text(part.text)
          : new vscode.LanguageModelToolResultPart(part.id, [text(part.text)]),
      ),
    );
  }
  return vscode.LanguageModelChatMessage.Assistant(
    message.parts.map((part) =>
      part.kind === "text"
        ? text(part.text)
        : new vscode.LanguageModelToolCallPart(part.id, part.name, part.input),
    ),
  );
}
