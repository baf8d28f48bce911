import type { RunView } from "../core/views/types.ts";

/** A run's mode, reduced to what picks its icon and its actions. */
export type Standing =
  "working" | "waiting" | "interrupted" | "paused" | "completed" | "failed" | "cancelled";

export function standingOf(view: RunView): Standing {
  if (view.mode === "paused_by_user") return "paused";
  if (view.work) return view.live ? "working" : "interrupted";
  if (view.mode === "completed" || view.mode === "failed" || view.mode === "cancelled") return view.mode;
  return view.gates.length > 0 || !view.live ? "waiting" : "working";
}

export function hasEnded(view: RunView): boolean {
  return ["completed", "failed", "cancelled"].includes(standingOf(view));
}

/** "2/6 · needs you", with no count until there is a plan. */
export function summaryOf(view: RunView): string {
  const standing = standingOf(view);
  const delivered = standing === "completed" && view.delivery?.ok && view.delivery.how !== "keep";
  const planning = standing === "working" && view.mode === "planning";
  const word = delivered
    ? "delivered"
    : planning
      ? "planning"
      : standing === "waiting"
        ? "needs you"
        : standing;
  return view.progress.total > 0 ? `${view.progress.done}/${view.progress.total} · ${word}` : word;
}
