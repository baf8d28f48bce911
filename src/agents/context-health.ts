import { CONTEXT_WARNING } from "../core/settings.ts";
import { firstLines } from "../core/text.ts";
import { CONTEXT_CRITICAL } from "../core/views/criteria.ts";
import type { Dispatch } from "./port.ts";
import { TOOL_NAME } from "./submission.ts";

/** With less, the next brief alone could make it low, and it would hand over with nothing done. */
const WORTH_CONTINUING = 0.55;

export const NOTE_REQUEST = `Your context is running low, so a fresh one will take over in this folder, with your edits and your brief. Change nothing more. If the work is finished, call \`${TOOL_NAME}\`. Otherwise call no tool, and answer with a note of at most ten lines: what is done, what is left, and what you found out that the files do not show.`;

/** How much of one context is left, and what follows from that. */
export class ContextHealth {
  readonly #dispatch: Pick<Dispatch, "onContext" | "handsOver">;
  /** The least seen, since an agent that sums its history up has lost it all the same. */
  #least = 1;

  constructor(dispatch: Pick<Dispatch, "onContext" | "handsOver">) {
    this.#dispatch = dispatch;
  }

  observe(used: number, size: number): void {
    if (!(size > 0 && used >= 0)) return;
    const remaining = Math.max(0, 1 - used / size);
    this.#least = Math.min(this.#least, remaining);
    this.#dispatch.onContext(remaining);
  }

  /** It is time to hand over. */
  get low(): boolean {
    return this.#dispatch.handsOver && this.#least < CONTEXT_WARNING;
  }

  /** There is no room to write a note first. */
  get critical(): boolean {
    return this.low && this.#least < CONTEXT_CRITICAL;
  }

  get worthContinuing(): boolean {
    return this.#least >= WORTH_CONTINUING;
  }

  handover(answer = ""): { kind: "handover"; message: string; note?: string } {
    const note = firstLines(answer, 20, 2000);
    const message = `The agent's context was down to ${Math.floor(this.#least * 100)}%.`;
    return { kind: "handover", message, ...(note && { note }) };
  }
}
