import type { Budget, Usage } from "./settings.ts";

export const MEASURES = [
  "dispatches",
  "minutes",
  "tokens",
  "cost",
  "requests",
] as const satisfies (keyof Budget)[];

export function noUsage(): Usage {
  return { dispatches: 0, minutes: 0 };
}

/** A figure that was never reported stays absent. */
export function addUsage(total: Usage, more: Usage, share = 1): Usage {
  for (const measure of MEASURES) {
    const amount = more[measure];
    if (amount !== undefined) total[measure] = (total[measure] ?? 0) + amount * share;
  }
  return total;
}
