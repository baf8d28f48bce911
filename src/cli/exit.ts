import type { RunView } from "../core/views/types.ts";

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, interrupted: 130 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export function hasEnded(view: RunView): boolean {
  return view.mode === "completed" || view.mode === "failed" || view.mode === "cancelled";
}

export function exitStatusOf(view: RunView): ExitStatus {
  if (!hasEnded(view)) return EXIT.waiting;
  return view.mode === "completed" ? EXIT.done : EXIT.failed;
}
