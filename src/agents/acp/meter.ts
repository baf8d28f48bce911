import type { PromptResponse, SessionUpdate } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Usage } from "../../core/settings.ts";
import type { Context } from "./agent-process.ts";

/** Not yet in the stable protocol, though agents send it. */
const TURN_USAGE = z.object({ usage: z.object({ totalTokens: z.number().nonnegative() }) });

/** Adds up what an agent used in one dispatch. */
export class Meter {
  readonly usage: Pick<Usage, "tokens" | "cost" | "requests"> = {};
  readonly #tokensAreTotals: boolean;
  readonly #running = new Set<string>();
  /** ACP reports no requests, but the model has to be asked after a prompt and after its tools have run. */
  #answerDue = false;

  constructor(tokensAreTotals: boolean) {
    this.#tokensAreTotals = tokensAreTotals;
  }

  turnBegan(): void {
    this.#running.clear();
    this.#answerDue = false;
    this.#add("requests", 1);
  }

  turnEnded(response: PromptResponse, context: Context): void {
    const reported = TURN_USAGE.safeParse(response).data?.usage.totalTokens ?? 0;
    const added = Math.max(0, this.#tokensAreTotals ? reported - context.tokens : reported);
    this.#add("tokens", added);
    context.tokens += added;
  }

  record(update: SessionUpdate, context: Context): void {
    const kind = update.sessionUpdate;
    if (this.#answerDue && /^(agent_(message|thought)_chunk|tool_call)$/.test(kind)) {
      this.#answerDue = false;
      this.#add("requests", 1);
    }
    if (kind === "tool_call" || kind === "tool_call_update") {
      if (update.status === "completed" || update.status === "failed") {
        this.#running.delete(update.toolCallId);
        this.#answerDue = this.#running.size === 0;
      } else if (kind === "tool_call") this.#running.add(update.toolCallId);
    } else if (kind === "usage_update" && update.cost?.currency === "USD") {
      this.#add("cost", update.cost.amount - context.cost);
      context.cost = Math.max(context.cost, update.cost.amount);
    }
  }

  /** Agents report zero for what they do not know, such as a model's price. */
  #add(measure: keyof Meter["usage"], amount: number): void {
    if (amount > 0) this.usage[measure] = (this.usage[measure] ?? 0) + amount;
  }
}
