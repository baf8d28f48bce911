import type { Dispatch } from "../port.ts";
import type { Watchdog } from "../watchdog.ts";
import type { ChatModel, LanguageModel } from "./port.ts";

/** What the loop and its tools work with, for one dispatch. */
export interface Workplace<Job extends Dispatch = Dispatch> {
  dispatch: Job;
  editor: LanguageModel;
  model: ChatModel;
  watchdog: Watchdog;
  /** Aborts on a cancel and on a time-out. */
  signal: AbortSignal;
}

/** How many characters one tool may return: about a twelfth of the context, so that none can fill it. */
export function roomFor({ model }: Workplace): number {
  return Math.max(1000, Math.min(30_000, Math.floor(model.maxInputTokens / 3)));
}
