import { count, some } from "../core/text.ts";
import type { RunView } from "../core/views/types.ts";
import { standingOf, summaryOf } from "./standing.ts";
import { tooltip } from "./tree/tooltips.ts";
import { contextText, percent, usageLines } from "./usage.ts";

/** With less than this left, a context is replaced at once, with no handover note. */
const CRITICAL = 0.2;

export interface StatusLook {
  icon: string;
  text: string;
  tone?: "warning" | "error";
  /** Markdown. */
  tooltip: string;
}

/** The status item for these unfinished runs. */
export function statusLook(views: RunView[]): StatusLook {
  const sum = (of: (view: RunView) => number): number => views.reduce((all, view) => all + of(view), 0);
  const gates = sum((view) => view.gates.length);
  const total = sum((view) => view.progress.total);
  const working = views.some((view) => standingOf(view) === "working");
  const lowest = Math.min(...views.map((view) => view.contextWarning?.remaining ?? Infinity));
  const low = lowest !== Infinity;
  const inChat = views.some((view) => view.mode === "awaiting_clear");
  const parts = [
    total > 0 ? `Stepwell ${sum((view) => view.progress.done)}/${total}` : "Stepwell",
    total === 0 && working && "planning",
    inChat ? "continue in chat" : gates > 0 && count(gates, "question"),
    low && `context ${percent(lowest)} left`,
  ];
  return {
    icon: low ? "warning" : gates > 0 ? "bell-dot" : working ? "sync~spin" : "debug-pause",
    text: parts.filter(Boolean).join(" · "),
    tone: lowest < CRITICAL ? "error" : low || gates > 0 ? "warning" : undefined,
    tooltip: views.map(describe).join("\n\n---\n\n"),
  };
}

function describe(view: RunView): string {
  const warning = view.contextWarning;
  const whose = warning?.tasks.length ? `The agent on ${some(warning.tasks)}` : "An agent";
  const how = warning && warning.remaining < CRITICAL ? "at once" : "from its handover note";
  return tooltip(
    `${view.title}: ${summaryOf(view)}`,
    warning &&
      `${whose} got down to ${percent(warning.remaining)} of its context. A fresh one goes on ${how}.`,
    view.current.map((step) => [step.text, contextText(step)].filter(Boolean).join(" · ")).join("\n"),
    usageLines(view).join("\n"),
  );
}
