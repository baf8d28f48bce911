import type { AcpBackEnd } from "./acp/back-end.ts";
import { runCommandAgent } from "./command.ts";
import type { Agent } from "./port.ts";
import { createPrompts } from "./prompts.ts";

export interface AgentOptions {
  /** The first that has `<role>.md` wins: the project's overrides, then `resources/prompts`. */
  promptFolders: string[];
}

export function createAgent(options: AgentOptions): Agent {
  const prompts = createPrompts(options.promptFolders);
  let acp: Promise<AcpBackEnd> | undefined;
  return {
    async dispatch(dispatch) {
      dispatch.signal.throwIfAborted();
      const { agent } = dispatch;
      if (agent.kind === "command") return runCommandAgent(agent, dispatch, prompts);
      // The two SDKs are slow to load, and a command agent needs neither.
      acp ??= import("./acp/back-end.ts").then(({ AcpBackEnd }) => new AcpBackEnd(prompts));
      return (await acp).dispatch(agent, dispatch);
    },
    async close() {
      await (await acp)?.close();
    },
  };
}
