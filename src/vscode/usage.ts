import type { Usage } from "../core/settings.ts";
import { count, duration } from "../core/text.ts";
import type { RunView } from "../core/views/types.ts";

/** "3 agent calls · 2 min · 12,400 tokens · cost unknown". A figure that nobody reported is not zero. */
export function usageText({ dispatches, minutes, tokens, cost, requests }: Usage): string {
  return [
    // Tasks that travel as one unit share its calls.
    count(Math.ceil(dispatches), "agent call"),
    duration(minutes * 60_000),
    tokens ? `${Math.round(tokens).toLocaleString("en")} tokens` : "tokens unknown",
    ...(requests === undefined ? [] : [count(Math.ceil(requests), "request")]),
    cost === undefined ? "cost unknown" : cost > 0 && cost < 0.01 ? "under $0.01" : `$${cost.toFixed(2)}`,
  ].join(" · ");
}

/** The whole run, then each role. Empty until an agent has been called. */
export function usageLines({ usage, usageByRole }: RunView): string[] {
  if (usage.dispatches === 0) return [];
  return [
    `In all: ${usageText(usage)}`,
    ...Object.entries(usageByRole).map(([role, used]) => `${role}: ${usageText(used)}`),
  ];
}

/** Rounded down, so that a context below a threshold is never shown at it. */
export function percent(share: number): string {
  return `${Math.floor(share * 100)}%`;
}

/** Nothing for a step that has no agent. */
export function contextText({ context }: RunView["current"][number]): string | undefined {
  if (context === undefined) return undefined;
  return context === null ? "context unknown" : `${percent(context)} of its context left`;
}
