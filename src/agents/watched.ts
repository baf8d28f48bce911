import type { AgentEnding } from "../core/results.ts";
import type { Role, Usage } from "../core/settings.ts";
import { awakeNow } from "../host/awake-clock.ts";
import type { Dispatch, DispatchOutcome } from "./port.ts";
import { Watchdog } from "./watchdog.ts";

/** Times and logs one dispatch of a back end that can ask a person. Time spent asking is not counted. */
export async function watched<Of extends Role>(
  dispatch: Dispatch<Of>,
  run: (watchdog: Watchdog) => Promise<{ ending: AgentEnding<Of>; usage?: Omit<Usage, "minutes"> }>,
): Promise<DispatchOutcome<Of>> {
  const started = awakeNow();
  const watchdog = new Watchdog(dispatch.timeoutMs, dispatch.silenceMs);
  dispatch.log.write(`[stepwell] ${dispatch.anchor.role} started\n`);
  try {
    const { ending, usage } = await run(watchdog);
    dispatch.signal.throwIfAborted();
    if (ending.kind !== "result") dispatch.log.write(`\n[stepwell] ${ending.message}\n`);
    const minutes = (awakeNow() - started - watchdog.pausedMs) / 60_000;
    return { ending, usage: { dispatches: 1, ...usage, minutes } };
  } finally {
    watchdog.stop();
  }
}
