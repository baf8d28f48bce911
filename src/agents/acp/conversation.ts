import type * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { AgentEnding, ResultOf } from "../../core/results.ts";
import type { Role, Usage } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { judgeAction } from "../permissions.ts";
import type { Dispatch } from "../port.ts";
import type { Prompts } from "../prompts.ts";
import { endingOf, MOST_GOES, validateResult } from "../validate.ts";
import type { Watchdog } from "../watchdog.ts";
import type { AgentProcess, Context, Listener } from "./agent-process.ts";
import { failureSpoken } from "./failures.ts";
import type { Reply } from "./result-server.ts";
import { actionOf } from "./tool-calls.ts";
import { Transcript } from "./transcript.ts";

/** How long an agent may take to end its turn once the step is decided. */
const WIND_DOWN_MS = 30_000;
/** Not yet in the stable protocol, though agents send it. */
const TURN_USAGE = z.object({ usage: z.object({ totalTokens: z.number().nonnegative() }) });

/** One dispatch's turns with an agent, from the brief to the result. */
export class Conversation<Of extends Role> implements Listener {
  readonly usage: Omit<Usage, "minutes"> = { dispatches: 1 };
  readonly #dispatch: Dispatch<Of>;
  readonly #prompts: Prompts;
  readonly #watchdog: Watchdog;
  readonly #transcript: Transcript;
  readonly #granted = new Set<string>();
  #context: Context | undefined;
  #decided: { result: ResultOf<Of> } | { problem: string } | undefined;
  #refused: string | undefined;

  constructor(dispatch: Dispatch<Of>, prompts: Prompts, watchdog: Watchdog) {
    this.#dispatch = dispatch;
    this.#prompts = prompts;
    this.#watchdog = watchdog;
    this.#transcript = new Transcript(dispatch);
  }

  /** What `submit_result` settled, which stands however the turn ends afterwards. */
  async decision(): Promise<AgentEnding<Of> | undefined> {
    if (!this.#decided) return undefined;
    return "result" in this.#decided
      ? endingOf(this.#decided.result)
      : { kind: "invalid", message: this.#decided.problem };
  }

  async hold(agent: AgentProcess, context: Context, brief: string): Promise<AgentEnding<Of>> {
    this.#context = context;
    let text = brief;
    for (let reminded = false; ; reminded = true) {
      const response = await agent.prompt(context, text);
      const tokens = TURN_USAGE.safeParse(response).data?.usage.totalTokens;
      if (tokens) this.usage.tokens = (this.usage.tokens ?? 0) + tokens;
      const { answer } = this.#transcript;
      const refused: string | undefined = this.#refused;
      this.#transcript.answer = "";
      this.#refused = undefined;
      const decision = await this.decision();
      if (decision) return decision;

      // A turn also "ends" after a rate limit, a refused permission or truncated output.
      const problem = refused
        ? `A person refused this, so find another way or say in the result that you need it: ${refused}`
        : `The turn ended (${response.stopReason}) with no result.`;
      // Some agents stop at every refusal, which is not the same as forgetting twice.
      if ((reminded && !refused) || !this.#sendBack(problem)) {
        if (response.stopReason === "max_tokens") return { kind: "overflow", message: problem };
        const message = answer ? `${problem} The agent said: ${oneLine(answer, 600)}` : problem;
        return (await failureSpoken(answer)) ?? { kind: "invalid", message };
      }
      text = this.#prompts.correction(this.#dispatch.anchor, { problem });
    }
  }

  submit(given: unknown): Reply {
    this.#watchdog.heard();
    if (this.#decided) return { accepted: false, text: "This step is over. End your turn." };
    const verdict = validateResult<Of>(this.#dispatch.anchor.role, given);
    if ("problem" in verdict && this.#sendBack(verdict.problem)) {
      return {
        accepted: false,
        text: `The result is not valid. Mend it and call again.\n${verdict.problem}`,
      };
    }
    this.#decided = verdict;
    this.#watchdog.leaveAtMost(WIND_DOWN_MS);
    this.#transcript.note(`[result] ${JSON.stringify(given)}`);
    return "result" in verdict
      ? { accepted: true, text: "Recorded. Change nothing more, and end your turn." }
      : { accepted: false, text: "The result is still not valid, and this step is over. End your turn." };
  }

  update(update: acp.SessionUpdate): void {
    this.#watchdog.heard();
    this.#transcript.record(update);
    // Agents report zero for a model whose price they do not know.
    if (update.sessionUpdate === "usage_update" && update.cost?.currency === "USD" && this.#context) {
      const added = update.cost.amount - this.#context.cost;
      if (added <= 0) return;
      this.usage.cost = (this.usage.cost ?? 0) + added;
      this.#context.cost = update.cost.amount;
    }
  }

  async permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    this.#watchdog.heard();
    const ruling = judgeAction(actionOf(this.#transcript.merge(toolCall)), this.#dispatch);
    const allowed = ruling.allowed || (await this.#ask(toolCall.toolCallId, ruling.question));
    // Never "always": the agent would stop asking, in this step and in those after it.
    const option = options.find(({ kind }) => kind === (allowed ? "allow_once" : "reject_once"));
    return {
      outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
    };
  }

  async #ask(call: string, question: string): Promise<boolean> {
    // An agent may ask twice about one call: for the folder, then for the action.
    if (this.#granted.has(`${call} ${question}`)) return true;
    if (this.#decided) return false;
    const { allowed } = await this.#watchdog
      .pausedFor(() => this.#dispatch.askPermission(question))
      .catch(() => ({ allowed: false }));
    this.#transcript.note(`[${allowed ? "allowed" : "refused"}] ${question}`);
    if (allowed) this.#granted.add(`${call} ${question}`);
    else this.#refused = question;
    return allowed;
  }

  /** Counts another go, if one is left. */
  #sendBack(problem: string): boolean {
    if (this.usage.dispatches >= MOST_GOES) return false;
    this.usage.dispatches++;
    this.#transcript.note(`[stepwell] ${problem}`);
    return true;
  }
}
