// A scripted model as the editor would offer it.
import type { ChatModel, LanguageModel } from "../../src/agents/model/port.ts";
import { CONTEXT_TOKENS, callOf, type ScriptedModel, type Speech } from "./scripted-model.ts";

const SPEECH: Speech = {
  write: (path, text) => ({ name: "write_file", input: { path, text } }),
  read: (path) => ({ name: "read_file", input: { path } }),
  run: (command) => ({ name: "run_command", input: { command } }),
  mcp: (server, tool, input) => ({ name: server === "stepwell" ? tool : `mcp_${server}_${tool}`, input }),
};
const KINDS: Record<number, string> = { 401: "consent", 429: "quota" };

export function editorModels(scripted: ScriptedModel, changes: Partial<ChatModel> = {}): LanguageModel {
  let serial = 0;
  const modelCalled = (id: string): ChatModel => ({
    id,
    family: `${id}-family`,
    name: `The ${id} model`,
    maxInputTokens: CONTEXT_TOKENS,
    countTokens: async (text) =>
      Number(/^fills ([\d.]+)/.exec(text)?.[1] ?? 0) * CONTEXT_TOKENS + Math.ceil(text.length / 4),
    async *request(messages) {
      const answers = messages.filter(({ role }) => role === "assistant").length;
      const move = scripted.answer({ text: JSON.stringify(messages), answers, model: id });
      if ("status" in move)
        throw Object.assign(new Error(move.message), { kind: KINDS[move.status] ?? "other" });
      if ("broken" in move) {
        yield { kind: "call", id: "half", ...SPEECH.write("from-a-broken-stream", "") };
        throw new Error("net::ERR_CONNECTION_RESET");
      }
      const call = callOf(move, SPEECH);
      if (call && move.fills) yield { kind: "text", text: `fills ${move.fills}` };
      if (call) yield { kind: "call", id: `call_${++serial}`, ...call };
      if ("say" in move) yield { kind: "text", text: move.say };
    },
    ...changes,
  });
  return {
    models: async () => [modelCalled("scripted"), modelCalled("other")],
    tools: () => [
      { name: "mcp_notes_recall", description: "Recalls a note.", tags: ["mcp"] },
      { name: "run_in_terminal", description: "Runs a command in the user's checkout.", tags: [] },
    ],
    invokeTool: async () => "The note says swordfish.",
  };
}
