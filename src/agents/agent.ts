import type { AcpBackEnd } from "./acp/back-end.ts";
import { runCommandAgent } from "./command.ts";
import { ModelBackEnd } from "./model/back-end.ts";
import type { LanguageModel } from "./model/port.ts";
import type { Agent } from "./port.ts";
import { createPrompts } from "./prompts.ts";

export interface AgentOptions {
  /** The first that has `<role>.md` wins: the project's overrides, then `resources/prompts`. */
  promptFolders: string[];
  /** The editor's models. Without them, the agent `editor` cannot start. */
  languageModel?: LanguageModel;
}

export function createAgent(options: AgentOptions): Agent {
  const prompts = createPrompts(options.promptFolders);
  const editor = new ModelBackEnd(prompts, options.languageModel);
  let acp: Promise<AcpBackEnd> | undefined;
  return {
    async dispatch(dispatch) {
      dispatch.signal.throwIfAborted();
      const { agent } = dispatch;
      if (agent.kind === "command") return runCommandAgent(agent, dispatch, prompts);
      if (agent.kind === "editor") return editor.dispatch(agent, dispatch);
      // The two SDKs are slow to load, and a command agent needs neither.
      acp ??= import("./acp/back-end.ts").then(({ AcpBackEnd }) => new AcpBackEnd(prompts));
      return (await acp).dispatch(agent, dispatch);
    },
    async close() {
      await (await acp)?.close();
    },
  };
}
