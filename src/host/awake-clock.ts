// Time limits count only the time that this process was awake. On macOS and Windows timers run on through a
// laptop's sleep, as they do everywhere for a stopped process, and would end every agent the moment it wakes.

const BEAT_MS = 500;
/** A longer gap between two beats was spent asleep. */
const LONGEST_GAP_MS = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let beating = false;
let lastBeat = 0;
let awakeMs = 0;

/** Milliseconds awake, from an arbitrary start. */
export function awakeNow(): number {
  if (!beating) setInterval(awakeNow, BEAT_MS).unref();
  beating = true;
  const now = performance.now();
  const gap = now - lastBeat;
  awakeMs += gap > LONGEST_GAP_MS ? BEAT_MS : gap;
  lastBeat = now;
  return awakeMs;
}

export interface AwakeTimer {
  /** Starts the wait again. */
  refresh(): void;
  clear(): void;
}

/** As `setTimeout`, and for any length of time, Infinity included. */
export function afterAwake(ms: number, reached: () => void): AwakeTimer {
  let due = awakeNow() + ms;
  const wait = (left: number): NodeJS.Timeout => setTimeout(look, Math.min(left, LONGEST_TIMER_MS));
  let timer = wait(ms);
  function look(): void {
    const left = due - awakeNow();
    if (left > 0) timer = wait(left);
    else reached();
  }
  return {
    refresh() {
      due = awakeNow() + ms;
    },
    clear: () => clearTimeout(timer),
  };
}
