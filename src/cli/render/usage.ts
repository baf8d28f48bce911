import type { Usage } from "../../core/settings.ts";
import { duration, some } from "../../core/text.ts";
import type { RunView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { table, whole } from "./layout.ts";

/** Not `toLocaleString`, whose first call costs more than all the rest of the rendering. */
function thousands(amount: number): string {
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ",");
}

function dollars(cost: number): string {
  return cost > 0 && cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}

/** What the agents used, by role. A figure that an agent did not report is unknown, and the total is then a floor. */
export function usageLines({ usage, usageByRole }: RunView): string[] {
  const roles = Object.entries(usageByRole).filter(([, used]) => used.dispatches > 0);
  if (roles.length === 0) return [];
  const row = (name: string, used: Usage, parts: Usage[]): string[] => {
    const figure = (measure: "tokens" | "cost" | "requests", show: (amount: number) => string): string => {
      const amount = used[measure];
      if (amount === undefined) return "unknown";
      return (parts.some((part) => part[measure] === undefined) ? "at least " : "") + show(amount);
    };
    return [
      `  ${name}`,
      thousands(used.dispatches),
      duration(used.minutes * 60_000),
      figure("tokens", thousands),
      figure("cost", dollars),
      ...(usage.requests === undefined ? [] : [figure("requests", thousands)]),
    ];
  };
  const parts = roles.map(([, used]) => used);
  const [heading = "", ...rows] = table([
    ["Agents", "calls", "time", "tokens", "cost", ...(usage.requests === undefined ? [] : ["requests"])],
    ...roles.map(([role, used]) => row(role, used, [])),
    ...(roles.length > 1 ? [row("total", usage, parts)] : []),
  ]);
  return [color.bold(heading), ...rows];
}

export function contextWarningText({ contextWarning }: RunView): string | undefined {
  if (!contextWarning) return undefined;
  const { tasks, remaining } = contextWarning;
  const whose = tasks.length > 0 ? `The agent of ${whole(some(tasks))}` : "An agent";
  return `${whose} is down to ${Math.round(remaining * 100)}% of its context; a fresh one takes over.`;
}
