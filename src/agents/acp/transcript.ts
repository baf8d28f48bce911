import path from "node:path";
import type { SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { clip, oneLine } from "../../core/text.ts";
import type { Dispatch } from "../port.ts";
import { mergeToolCall, textsOf } from "./tool-calls.ts";

/** Of tool calls that have not ended, in characters. An agent need never end one. */
const MOST_REMEMBERED = 8 * 2 ** 20;

/** Turns an agent's updates into the log and the one line that says what it is doing. */
export class Transcript {
  /** What the agent has said since its last tool call. */
  answer = "";
  /** The ids of its messages since then. */
  readonly messages = new Set<string>();
  readonly #calls = new Map<string, { call: ToolCallUpdate; size: number }>();
  #remembered = 0;
  readonly #dispatch: Pick<Dispatch, "log" | "onActivity" | "folder">;
  #midLine = false;
  #activity = "";

  constructor(dispatch: Pick<Dispatch, "log" | "onActivity" | "folder">) {
    this.#dispatch = dispatch;
  }

  record(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      const { text } = update.content;
      this.answer = (this.answer + text).slice(-4000);
      if (update.messageId) this.messages.add(update.messageId);
      this.#dispatch.log.write(text);
      if (text) this.#midLine = !text.endsWith("\n");
    } else if (update.sessionUpdate === "agent_thought_chunk") {
      this.#show("Thinking");
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      this.clear();
      this.#toolCall(this.merge(update));
    }
  }

  clear(): void {
    this.answer = "";
    this.messages.clear();
  }

  /** All that is known of a tool call. */
  merge(update: ToolCallUpdate): ToolCallUpdate {
    const call = mergeToolCall(this.#calls.get(update.toolCallId)?.call, update);
    this.#forget(call.toolCallId);
    for (const oldest of this.#calls.keys()) {
      if (this.#remembered <= MOST_REMEMBERED) break;
      this.#forget(oldest);
    }
    const size = JSON.stringify(call).length;
    this.#calls.set(call.toolCallId, { call, size });
    this.#remembered += size;
    return call;
  }

  #forget(id: string): void {
    this.#remembered -= this.#calls.get(id)?.size ?? 0;
    this.#calls.delete(id);
  }

  note(text: string): void {
    this.#dispatch.log.write(`${this.#midLine ? "\n" : ""}${text}\n`);
    this.#midLine = false;
  }

  #toolCall(call: ToolCallUpdate): void {
    const title = (call.title || call.name || "tool").replaceAll(this.#dispatch.folder + path.sep, "");
    this.#show(title);
    if (call.status !== "completed" && call.status !== "failed") return;
    this.#forget(call.toolCallId);
    this.note(`[${call.kind ?? "tool"}${call.status === "failed" ? " failed" : ""}] ${title}`);
    // What was read or written is in the repository; only what a command printed is not.
    if (call.kind !== "execute" && call.status !== "failed") return;
    for (const text of textsOf(call)) this.note(clip(text.trimEnd(), 20_000));
  }

  #show(text: string): void {
    if (text === this.#activity) return;
    this.#activity = text;
    this.#dispatch.onActivity(oneLine(text));
  }
}
