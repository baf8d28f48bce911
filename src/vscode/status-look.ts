import { t } from "@vscode/l10n";
import { CONTEXT_CRITICAL } from "../core/views/criteria.ts";
import type { RunView } from "../core/views/types.ts";
import { standingOf, standingWord, summaryOf } from "./standing.ts";
import { tooltip } from "./tree/tooltips.ts";
import { contextText, percent, usageLines } from "./usage.ts";
import { facts, labelled, listText, questionsText, sentences } from "./words.ts";

export interface StatusLook {
  icon: string;
  text: string;
  tone?: "warning" | "error";
}

/** The status item for these unfinished runs, newest first. */
export function statusLook(views: RunView[]): StatusLook {
  const sum = (of: (view: RunView) => number): number => views.reduce((all, view) => all + of(view), 0);
  const gates = sum((view) => view.gates.length);
  const total = sum((view) => view.progress.total);
  const working = views.some((view) => standingOf(view) === "working");
  const lowest = Math.min(...views.map((view) => view.contextWarning?.remaining ?? Infinity));
  const low = lowest !== Infinity;
  const inChat = views.some((view) => view.mode === "awaiting_clear");
  const [newest] = views;
  return {
    icon: low ? "warning" : gates > 0 ? "bell-dot" : working ? "sync~spin" : "debug-pause",
    text: facts(
      total > 0 ? `Stepwell ${sum((view) => view.progress.done)}/${total}` : "Stepwell",
      total === 0 && working && t`planning`,
      !working && gates === 0 && newest && standingWord(newest),
      inChat ? t`continue in chat` : gates > 0 && questionsText(gates),
      low && t`context ${percent(lowest)} left`,
    ),
    tone: lowest < CONTEXT_CRITICAL ? "error" : low || gates > 0 ? "warning" : undefined,
  };
}

/** One run's part of the status item's tooltip, in Markdown. */
export function statusTooltip(view: RunView): string {
  return tooltip(
    labelled(view.title, summaryOf(view)),
    view.gates
      .slice(0, 3)
      .map(({ question }) => question)
      .join("\n"),
    view.contextWarning && warningText(view.contextWarning),
    view.current.map((step) => facts(step.text, contextText(step))).join("\n"),
    usageLines(view).join("\n"),
  );
}

function warningText({ tasks, remaining }: NonNullable<RunView["contextWarning"]>): string {
  const left = percent(remaining);
  return sentences(
    tasks.length > 0
      ? t`The agent on ${listText(tasks)} got down to ${left} of its context.`
      : t`An agent got down to ${left} of its context.`,
    remaining < CONTEXT_CRITICAL
      ? t`A fresh one goes on at once.`
      : t`A fresh one goes on from its handover note.`,
  );
}
