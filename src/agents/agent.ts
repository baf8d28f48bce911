import { runCommandAgent } from "./command.ts";
import type { Agent } from "./port.ts";
import { createPrompts } from "./prompts.ts";

export interface AgentOptions {
  /** The first that has `<role>.md` wins: the project's overrides, then `resources/prompts`. */
  promptFolders: string[];
}

export function createAgent(options: AgentOptions): Agent {
  const prompts = createPrompts(options.promptFolders);
  return {
    async dispatch(dispatch) {
      dispatch.signal.throwIfAborted();
      const { agent } = dispatch;
      if (agent.kind === "command") return runCommandAgent(agent, dispatch, prompts);
      throw new Error("ACP agents are not built yet.");
    },
    async close() {},
  };
}
