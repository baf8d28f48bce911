import type { AcpBackEnd } from "./acp/back-end.ts";
import { runCommandAgent } from "./command.ts";
import type { ModelBackEnd } from "./model/back-end.ts";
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
  let editor: Promise<ModelBackEnd> | undefined;
  let acp: Promise<AcpBackEnd> | undefined;
  return {
    async dispatch(dispatch) {
      dispatch.signal.throwIfAborted();
      const { agent } = dispatch;
      if (agent.kind === "command") return runCommandAgent(agent, dispatch, prompts);
      // Each back end is slow to load, and most runs need only one.
      if (agent.kind === "editor") {
        editor ??= import("./model/back-end.ts").then(
          ({ ModelBackEnd }) => new ModelBackEnd(prompts, options.languageModel),
        );
        return (await editor).dispatch(agent, dispatch);
      }
      acp ??= import("./acp/back-end.ts").then(({ AcpBackEnd }) => new AcpBackEnd(prompts));
      return (await acp).dispatch(agent, dispatch);
    },
    async close() {
      await (await acp)?.close();
    },
  };
}
