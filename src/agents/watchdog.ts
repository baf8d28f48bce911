import { duration } from "../core/text.ts";
import { type AwakeTimer, afterAwake, awakeNow } from "../host/awake-clock.ts";

/** The total and silence time-outs of one dispatch. Neither runs while a person is being asked. */
export class Watchdog {
  readonly expired: Promise<"total" | "silence">;
  pausedMs = 0;
  readonly #silenceMs: number;
  #expire: (limit: "total" | "silence") => void = () => {};
  #deadline: number;
  #timer: AwakeTimer | undefined;
  #pauses = 0;
  #pausedAt = 0;
  #stopped = false;

  /** As for commands, 0 means no limit. */
  constructor(totalMs: number, silenceMs: number) {
    this.expired = new Promise((resolve) => {
      this.#expire = resolve;
    });
    this.#silenceMs = silenceMs || Number.POSITIVE_INFINITY;
    this.#deadline = awakeNow() + (totalMs || Number.POSITIVE_INFINITY);
    this.heard();
  }

  heard(): void {
    this.#timer?.clear();
    if (this.#stopped || this.#pauses > 0) return;
    const left = this.#deadline - awakeNow();
    const limit = left <= this.#silenceMs ? "total" : "silence";
    this.#timer = afterAwake(Math.min(left, this.#silenceMs), () => this.#expire(limit));
  }

  leaveAtMost(ms: number): void {
    this.#deadline = Math.min(this.#deadline, (this.#pauses > 0 ? this.#pausedAt : awakeNow()) + ms);
    this.heard();
  }

  async pausedFor<Value>(wait: () => Promise<Value>): Promise<Value> {
    if (this.#pauses++ === 0) this.#pausedAt = awakeNow();
    this.heard();
    try {
      return await wait();
    } finally {
      if (--this.#pauses === 0) {
        const waited = awakeNow() - this.#pausedAt;
        this.#deadline += waited;
        this.pausedMs += waited;
      }
      this.heard();
    }
  }

  stop(): void {
    this.#stopped = true;
    this.heard();
  }
}

export function timeoutEnding(
  limit: "total" | "silence",
  limits: { timeoutMs: number; silenceMs: number },
): { kind: "timeout"; message: string } {
  const message =
    limit === "total"
      ? `The agent did not finish in ${duration(limits.timeoutMs)}.`
      : `The agent was silent for ${duration(limits.silenceMs)}.`;
  return { kind: "timeout", message };
}
