// A chat model for the editor, and a stand-in for a chat agent. The test decides what both do, over loopback.
const vscode = require("vscode");

const MODEL = {
  ...{ id: "script", family: "script", name: "A script", version: "1" },
  ...{ maxInputTokens: 40_000, maxOutputTokens: 4000 },
  capabilities: { toolCalling: true },
  requiresAuthorization: true,
  isUserSelectable: true,
  isDefault: true,
};

async function ask(path, body) {
  const response = await fetch(process.env.SCRIPT_URL + path, { method: "POST", body: JSON.stringify(body) });
  return response.json();
}

const textOf = (part) => part.value ?? part.content?.map(textOf).join("") ?? JSON.stringify(part.input);

const provider = {
  provideLanguageModelChatInformation: () => [MODEL],
  provideTokenCount: async (_model, text) => Math.ceil(String(text).length / 4),
  async provideLanguageModelChatResponse(_model, messages, { tools = [] }, progress) {
    const answers = messages.filter(
      ({ role }) => role === vscode.LanguageModelChatMessageRole.Assistant,
    ).length;
    const text = messages.flatMap(({ content }) => content.map(textOf)).join("\n");
    const {
      say,
      calls = [],
      refuse,
    } = await ask("/model", { text, answers, tools: tools.map(({ name }) => name) });
    if (refuse) throw vscode.LanguageModelError.Blocked(refuse);
    if (say) progress.report(new vscode.LanguageModelTextPart(say));
    for (const [index, [name, input]] of calls.entries())
      progress.report(new vscode.LanguageModelToolCallPart(`call-${answers}-${index}`, name, input));
  },
};

async function act() {
  const { tool, input, chat } = await ask("/action", {});
  if (chat)
    return vscode.commands.executeCommand("workbench.action.chat.open", {
      query: chat,
      modelSelector: { vendor: "scripted" },
    });
  const text = await vscode.lm.invokeTool(tool, { input }).then(textOf, (error) => error.message);
  await ask("/result", { text });
}

exports.activate = ({ subscriptions }) => {
  subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider("scripted", provider),
    vscode.commands.registerCommand("scripted.act", () => void act()),
  );
};
