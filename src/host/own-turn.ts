import { setImmediate as nextTurn } from "node:timers/promises";

let last: Promise<void> = Promise.resolve();

/** Starting a process blocks this thread, which an editor shares. So no two start in one turn of the event loop. */
export function ownTurn(): Promise<void> {
  last = last.then(() => nextTurn());
  return last;
}
