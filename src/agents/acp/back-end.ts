import { addAbortListener } from "node:events";
import { RequestError } from "@agentclientprotocol/sdk";
import { UserError } from "../../core/errors.ts";
import type { AgentEnding } from "../../core/results.ts";
import type { Role } from "../../core/settings.ts";
import type { AcpAgent } from "../../host/presets.ts";
import { presetOf } from "../../host/presets.ts";
import type { Dispatch, DispatchOutcome } from "../port.ts";
import type { Prompts } from "../prompts.ts";
import { timeoutEnding, type Watchdog } from "../watchdog.ts";
import { watched } from "../watched.ts";
import type { AgentProcess } from "./agent-process.ts";
import { Conversation } from "./conversation.ts";
import { CannotStart, failureOf } from "./failures.ts";
import { acpServersFor } from "./mcp-servers.ts";
import { Pool } from "./pool.ts";

/** Runs agents that speak the Agent Client Protocol. */
export class AcpBackEnd {
  readonly #prompts: Prompts;
  readonly #pool = new Pool();

  constructor(prompts: Prompts) {
    this.#prompts = prompts;
  }

  async dispatch<Of extends Role>(agent: AcpAgent, dispatch: Dispatch<Of>): Promise<DispatchOutcome<Of>> {
    const brief = this.#prompts.brief(dispatch.anchor);
    return watched(dispatch, async (watchdog) => {
      const conversation = new Conversation(dispatch, this.#prompts, watchdog);
      dispatch.onMeter?.(() => conversation.usage);
      const ending = await this.#run(agent, dispatch, { brief, watchdog, conversation });
      if (ending.kind === "unavailable" && ending.reason === "login") {
        // First, since a long message is cut where it is shown.
        ending.message = `${presetOf(agent)?.login ?? ""} ${ending.message}`.trim();
      }
      return { ending, usage: conversation.usage };
    });
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #run<Of extends Role>(
    agent: AcpAgent,
    dispatch: Dispatch<Of>,
    step: Step<Of>,
  ): Promise<AgentEnding<Of>> {
    let process: AgentProcess;
    try {
      process = await this.#pool.take(agent, dispatch);
    } catch (error) {
      return failureOf(error, "cannot-start");
    }
    const wasWarm = process.started;
    const { anchor, continuation, signal } = dispatch;
    let timedOut: "total" | "silence" | undefined;
    let opened = false;

    // Ending the process fails whatever request is waiting, which is the one way out of a turn.
    const stop = (): void => void process.stop();
    const aborting = addAbortListener(signal, stop);
    void step.watchdog.expired.then((limit) => {
      timedOut = limit;
      stop();
    });
    process.listener = step.conversation;
    try {
      if (process.pid) dispatch.onProcess(process.pid);
      const key = continuation && `${anchor.role} ${continuation}`;
      const context = await process.open(anchor.role, key, await acpServersFor(agent, dispatch));
      opened = true;
      const ending = await step.conversation.hold(process, context, step.brief);
      step.watchdog.stop();
      await process.rest();
      return ending;
    } catch (error) {
      const died = !process.alive && !(error instanceof RequestError || error instanceof CannotStart);
      await process.stop();
      signal.throwIfAborted();
      if (error instanceof UserError) throw error;
      const decision = await step.conversation.decision();
      if (decision) return decision;
      if (timedOut) return timeoutEnding(timedOut, dispatch);
      // It went bad while it was idle, which says nothing about a new one.
      if (wasWarm && !opened) return await this.#run(agent, dispatch, step);
      return await failureOf(died ? process.lastWords : error, opened ? "outage" : "cannot-start");
    } finally {
      aborting[Symbol.dispose]();
      if (signal.aborted) await process.stop();
      process.listener = undefined;
      this.#pool.release(process, dispatch);
    }
  }
}

interface Step<Of extends Role> {
  brief: string;
  watchdog: Watchdog;
  conversation: Conversation<Of>;
}
