import { unlessAborted } from "../abort.ts";
import type { Message, Text, ToolCall, ToolDefinition } from "./port.ts";
import type { Workplace } from "./workplace.ts";

/** What a message costs beyond its text. */
const FRAME_TOKENS = 4;
/** An answer that goes on past this will not end. */
const LONGEST_ANSWER = 2_000_000;

/** One context's messages, and their size in tokens. */
export class Chat {
  tokens = 0;
  readonly #messages: Message[] = [];

  /** Returns the message's size. */
  async add(message: Message, workplace: Workplace): Promise<number> {
    const texts = message.parts.map((part) =>
      part.kind === "call" ? part.name + JSON.stringify(part.input) : part.text,
    );
    const tokens = FRAME_TOKENS + (await countTokens(texts.join("\n"), workplace));
    this.#messages.push(message);
    this.tokens += tokens;
    return tokens;
  }

  /** The whole answer or none of it: a call from a stream that broke is never run. */
  async ask(tools: ToolDefinition[], workplace: Workplace): Promise<{ text: string; calls: ToolCall[] }> {
    const { model, signal, watchdog, dispatch } = workplace;
    let text = "";
    const calls: ToolCall[] = [];
    const take = (part: Text | ToolCall): void => {
      if (part.kind === "call") calls.push(part);
      else {
        text += part.text;
        dispatch.log.write(part.text);
      }
    };
    const read = async (): Promise<void> => {
      for await (const part of model.request([...this.#messages], tools, signal)) {
        signal.throwIfAborted();
        watchdog.heard();
        take(part);
        if (text.length > LONGEST_ANSWER) break;
      }
    };
    try {
      await unlessAborted(read(), signal);
    } finally {
      if (text && !text.endsWith("\n")) dispatch.log.write("\n");
    }
    return { text, calls };
  }
}

export function countTokens(text: string, { model, signal }: Workplace): Promise<number> {
  const estimate = Math.ceil(text.length / 4);
  // Not every provider can count.
  const counting = model.countTokens(text, signal).then(
    (tokens) => (tokens > 0 ? tokens : estimate),
    () => estimate,
  );
  return unlessAborted(counting, signal);
}
