// What the engine and the front ends must judge alike. It loads nothing, so it costs an activation nothing.
import type { RunView } from "./types.ts";

/** With less than this share left, a context is replaced at once, with no handover note. */
export const CONTEXT_CRITICAL = 0.2;

/** Keeping the branch delivers nothing. */
export function isDelivered({ delivery }: Partial<Pick<RunView, "delivery">>): boolean {
  return !!delivery?.ok && delivery.how !== "keep";
}
