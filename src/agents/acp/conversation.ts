import type * as acp from "@agentclientprotocol/sdk";
import type { AgentEnding } from "../../core/results.ts";
import type { Role, Usage } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { oneAtATime } from "../../host/one-at-a-time.ts";
import { presetOf } from "../../host/presets.ts";
import { ContextHealth, NOTE_REQUEST } from "../context-health.ts";
import { judgeAction } from "../policy/permissions.ts";
import { permit } from "../policy/permit.ts";
import type { Dispatch } from "../port.ts";
import type { Prompts } from "../prompts.ts";
import { type Reply, Submission } from "../submission.ts";
import type { Watchdog } from "../watchdog.ts";
import type { AgentProcess, Context, Listener } from "./agent-process.ts";
import { failureSpoken } from "./failures.ts";
import { Meter } from "./meter.ts";
import { actionOf } from "./tool-calls.ts";
import { Transcript } from "./transcript.ts";

/** How long an agent may take to end its turn once the step is decided. */
const WIND_DOWN_MS = 30_000;
/** How long it may take to stop and write its note. */
const HANDOVER_MS = 180_000;
const MOST_REFUSED_TURNS = 20;
/**
 * A model's message with no tool call ends the turn. OpenCode goes on when the message is a summary
 * that it asked for after an overflow, and does so for ever if each summary overflows too.
 */
const MOST_MESSAGES_IN_A_ROW = 5;

interface Turn {
  stopReason: acp.StopReason;
  answer: string;
}

/** One dispatch's turns with an agent, from the brief to the result. */
export class Conversation<Of extends Role> implements Listener {
  readonly #dispatch: Dispatch<Of>;
  readonly #prompts: Prompts;
  readonly #watchdog: Watchdog;
  readonly #transcript: Transcript;
  readonly #submission: Submission<Of>;
  readonly #health: ContextHealth;
  readonly #meter: Meter;
  readonly #granted = new Set<string>();
  /** The turn that is under way. */
  #open: { agent: AgentProcess; context: Context; forNote: boolean; cancelled: boolean } | undefined;
  /** Why something was refused in the last turn. */
  #refusal: string | undefined;
  #overflowed = false;
  readonly #inTurn = oneAtATime();

  constructor(dispatch: Dispatch<Of>, prompts: Prompts, watchdog: Watchdog) {
    this.#dispatch = dispatch;
    this.#prompts = prompts;
    this.#watchdog = watchdog;
    this.#transcript = new Transcript(dispatch);
    this.#submission = new Submission<Of>(dispatch.anchor.role, this.#note);
    this.#meter = new Meter(presetOf(dispatch.agent)?.tokensAreTotals ?? false);
    this.#health = new ContextHealth(dispatch);
  }

  get usage(): Omit<Usage, "minutes"> {
    return { dispatches: this.#submission.goes, ...this.#meter.usage };
  }

  /** What stands however the turn ends afterwards. */
  async decision(): Promise<AgentEnding<Of> | undefined> {
    const submitted = await this.#submission.ending();
    if (submitted) return submitted;
    if (this.#overflowed) {
      return { kind: "overflow", message: "The agent kept summing up its context, and never got further." };
    }
    return this.#health.low ? this.#health.handover() : undefined;
  }

  async hold(agent: AgentProcess, context: Context, brief: string): Promise<AgentEnding<Of>> {
    const ending = await this.#converse(agent, context, brief);
    if (ending.kind === "overflow" || !this.#health.worthContinuing) context.key = undefined;
    return ending;
  }

  async #converse(agent: AgentProcess, context: Context, brief: string): Promise<AgentEnding<Of>> {
    let text = brief;
    let reminded = false;
    for (let refusedTurns = 0; ; ) {
      const { stopReason, answer } = await this.#turn(agent, context, text);
      if (this.#health.low && !this.#health.critical && !this.#submission.decided && !this.#overflowed) {
        const note = (await this.#turn(agent, context, NOTE_REQUEST)).answer;
        return (
          (await this.#submission.ending()) ?? this.#health.handover((await failureSpoken(note)) ? "" : note)
        );
      }
      const decision = await this.decision();
      if (decision) return decision;
      if (this.#refusal) {
        if (++refusedTurns > MOST_REFUSED_TURNS) {
          return { kind: "invalid", message: `The agent kept asking for what is refused. ${this.#refusal}` };
        }
        text = this.#refusal;
        continue;
      }

      // A turn also "ends" after a rate limit or truncated output.
      const problem = `The turn ended (${stopReason}) with no result.`;
      if (reminded || !this.#submission.sendBack(problem)) {
        if (stopReason === "max_tokens") return { kind: "overflow", message: problem };
        const message = answer ? `${problem} The agent said: ${oneLine(answer, 600)}` : problem;
        return (await failureSpoken(answer)) ?? { kind: "invalid", message };
      }
      reminded = true;
      text = this.#prompts.correction(this.#dispatch.anchor, { problem });
    }
  }

  async #turn(agent: AgentProcess, context: Context, text: string): Promise<Turn> {
    this.#transcript.clear();
    this.#refusal = undefined;
    this.#open = { agent, context, forNote: text === NOTE_REQUEST, cancelled: false };
    this.#meter.turnBegan();
    try {
      const response = await agent.prompt(context, text);
      this.#meter.turnEnded(response, context);
      return { stopReason: response.stopReason, answer: this.#transcript.answer };
    } finally {
      this.#open = undefined;
    }
  }

  #cancelTurn(): void {
    if (!this.#open || this.#open.cancelled) return;
    this.#open.cancelled = true;
    this.#open.agent.cancel(this.#open.context);
  }

  submit(given: unknown): Reply {
    this.#watchdog.heard();
    const reply = this.#submission.submit(given);
    if (this.#submission.decided) this.#watchdog.leaveAtMost(WIND_DOWN_MS);
    return reply;
  }

  update(update: acp.SessionUpdate): void {
    this.#watchdog.heard();
    if (!this.#open) return;
    this.#transcript.record(update);
    this.#meter.record(update, this.#open.context);
    if (this.#transcript.messages.size > MOST_MESSAGES_IN_A_ROW) {
      this.#overflowed = true;
      this.#watchdog.leaveAtMost(WIND_DOWN_MS);
      this.#cancelTurn();
    }
    if (update.sessionUpdate !== "usage_update") return;
    this.#health.observe(update.used, update.size);
    if (!this.#health.low || this.#submission.decided) return;
    this.#watchdog.leaveAtMost(HANDOVER_MS);
    if (!this.#open.forNote) this.#cancelTurn();
  }

  /** One at a time, so that no question is left open when a refusal ends the turn. */
  permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    this.#watchdog.heard();
    const call = this.#transcript.merge(toolCall);
    return this.#inTurn(async (): Promise<acp.RequestPermissionResponse> => {
      // Never "always": the agent would stop asking, in this step and in those after it.
      const wanted = (await this.#allows(call)) ? "allow_once" : "reject_once";
      const option = options.find(({ kind }) => kind === wanted);
      return {
        outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
      };
    });
  }

  async #allows(call: acp.ToolCallUpdate): Promise<boolean> {
    const servers = this.#dispatch.mcpServers.map(({ name }) => name);
    const action = actionOf(call, servers);
    if (action.kind === "submit") return true;
    if (!this.#open || this.#open.cancelled || this.#open.forNote || this.#submission.decided) return false;
    const ruling = judgeAction(action, this.#dispatch);
    // An agent may ask twice about one call: for the folder, then for the action.
    const asked = `${call.toolCallId} ${ruling.question}`;
    if (this.#granted.has(asked)) return true;
    const answer = await permit(ruling, this.#dispatch, this.#watchdog, this.#note);
    if (answer.allowed) this.#granted.add(asked);
    else {
      // A rejection carries no text, so the turn is stopped and the next prompt gives the reason.
      this.#refusal = answer.reason;
      this.#cancelTurn();
    }
    return answer.allowed;
  }

  readonly #note = (text: string): void => this.#transcript.note(text);
}
