import { setTimeout as sleep } from "node:timers/promises";
import type { AgentEnding } from "../../core/results.ts";
import type { Role, Usage } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { ContextHealth, NOTE_REQUEST } from "../context-health.ts";
import type { Dispatch } from "../port.ts";
import type { Prompts } from "../prompts.ts";
import { Submission, TOOL_NAME } from "../submission.ts";
import { type Chat, countTokens } from "./chat.ts";
import { failureOf } from "./failures.ts";
import type { Text, ToolCall, ToolResult } from "./port.ts";
import { Toolbox } from "./toolbox.ts";
import type { Workplace } from "./workplace.ts";

/** Some plans bill each one, so a model that goes round in circles is stopped. */
export const MOST_REQUESTS = 200;
const MOST_MALFORMED_IN_A_ROW = 5;
const RETRY_MS = 1000;

/** One dispatch of a chat model: ask, run the tools that it calls, and ask again. */
export class Loop<Of extends Role> {
  readonly health: ContextHealth;
  readonly #workplace: Workplace<Dispatch<Of>>;
  readonly #chat: Chat;
  readonly #prompts: Prompts;
  readonly #submission: Submission<Of>;
  readonly #toolbox: Toolbox;
  #toolTokens = 0;
  #tokens = 0;
  #requests = 0;

  constructor(workplace: Workplace<Dispatch<Of>>, chat: Chat, prompts: Prompts) {
    const { dispatch } = workplace;
    this.#workplace = workplace;
    this.#chat = chat;
    this.#prompts = prompts;
    this.health = new ContextHealth(dispatch);
    this.#submission = new Submission<Of>(dispatch.anchor.role, (text) => dispatch.log.write(`${text}\n`));
    this.#toolbox = new Toolbox(workplace, (given) => this.#submission.submit(given).text);
  }

  get usage(): Omit<Usage, "minutes"> {
    return { dispatches: this.#submission.goes, tokens: this.#tokens, requests: this.#requests };
  }

  async run(brief: string): Promise<AgentEnding<Of>> {
    const { dispatch, model } = this.#workplace;
    this.#toolTokens = await countTokens(JSON.stringify(this.#toolbox.definitions), this.#workplace);
    await this.#say(brief);
    for (let reminded = false, malformed = 0; ; ) {
      this.health.observe(this.#used, model.maxInputTokens);
      const ending = await this.#submission.ending();
      if (ending) return ending;
      if (this.health.low) return this.#handOver();
      if (this.#used > model.maxInputTokens) {
        return { kind: "overflow", message: `${this.#used} tokens are more than ${model.name} can take.` };
      }
      if (this.#requests >= MOST_REQUESTS) {
        return { kind: "timeout", message: `The model gave no result in ${MOST_REQUESTS} requests.` };
      }

      const { text, calls } = await this.#ask();
      if (calls.length > 0) {
        malformed = (await this.#answer(calls)) ? 0 : malformed + 1;
        if (malformed < MOST_MALFORMED_IN_A_ROW) continue;
        return {
          kind: "invalid",
          message: `The model's tool calls were malformed ${malformed} times in a row.`,
        };
      }
      const problem = "The turn ended with no result.";
      if (reminded || !this.#submission.sendBack(problem)) {
        return { kind: "invalid", message: `${problem} The model said: ${oneLine(text, 600) || "nothing"}` };
      }
      reminded = true;
      await this.#say(this.#prompts.correction(dispatch.anchor, { problem }));
    }
  }

  get #used(): number {
    return this.#toolTokens + this.#chat.tokens;
  }

  async #handOver(): Promise<AgentEnding<Of>> {
    // With the brief alone too large, there is nothing to write a note about.
    if (this.health.critical || this.#requests === 0) return this.health.handover();
    await this.#say(NOTE_REQUEST);
    // The edits are in the folder, so the work goes on without a note that cannot be had.
    const { text, calls } = await this.#ask().catch(() => ({ text: "", calls: [] }));
    await this.#answer(calls.filter(({ name }) => name === TOOL_NAME));
    return (await this.#submission.ending()) ?? this.health.handover(text);
  }

  #say(text: string): Promise<number> {
    return this.#chat.add({ role: "user", parts: [{ kind: "text", text }] }, this.#workplace);
  }

  async #ask(): ReturnType<Chat["ask"]> {
    const { dispatch, signal } = this.#workplace;
    const request = (): ReturnType<Chat["ask"]> => {
      this.#requests++;
      dispatch.onActivity("Thinking");
      return this.#chat.ask(this.#toolbox.definitions, this.#workplace);
    };
    // One dropped connection should not cost the whole context.
    const { text, calls } = await request().catch(async (error) => {
      const failure = await failureOf(error);
      if (failure.kind !== "unavailable" || failure.reason !== "outage") throw error;
      await sleep(RETRY_MS, undefined, { signal });
      dispatch.log.write(`[stepwell] Asking again after: ${failure.message}\n`);
      return request();
    });
    // Providers refuse an empty message.
    const said: Text[] =
      text.trim() || calls.length === 0 ? [{ kind: "text", text: text.trim() || "…" }] : [];
    await this.#chat.add({ role: "assistant", parts: [...said, ...calls] }, this.#workplace);
    this.#tokens += this.#used;
    return { text, calls };
  }

  /** Runs the calls in order. False if every one was malformed. */
  async #answer(calls: ToolCall[]): Promise<boolean> {
    const results: ToolResult[] = [];
    let understood = false;
    for (const call of calls) {
      const outcome = this.#submission.decided
        ? { text: "Not run: this step is over." }
        : await this.#toolbox.call(call);
      understood ||= !outcome.malformed;
      results.push({ kind: "result", id: call.id, text: outcome.text });
    }
    await this.#chat.add({ role: "user", parts: results }, this.#workplace);
    return understood;
  }
}
