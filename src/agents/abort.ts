import { addAbortListener } from "node:events";

/** For work that may ignore the signal, and that it is safe to walk away from. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const aborting = addAbortListener(signal, () => reject(signal.reason));
    void work.then(resolve, reject).finally(() => aborting[Symbol.dispose]());
  });
}
