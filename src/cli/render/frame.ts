// The live part of the screen. It must fit the window, because what scrolls out cannot be redrawn.
import { t } from "@vscode/l10n";
import type { Entry, RunView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { ENTRY_LEAD, entryLead } from "./entry.ts";
import { cut } from "./layout.ts";
import { progressText } from "./run.ts";
import { contextWarningText } from "./usage.ts";
import { widthOf } from "./width.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

interface Window {
  rows: number;
  columns: number;
}

function fit(text: string, { columns }: Window, taken: number): string {
  return cut(text, Math.max(columns - taken - 1, 2));
}

function progressLines(view: RunView, window: Window): string[] {
  const { done, skipped, total } = view.progress;
  if (total === 0) return [];
  const width = Math.min(16, Math.floor(window.columns / 5));
  const filled = Math.floor((width * (done + skipped)) / total);
  const bar = color.green("█".repeat(filled)) + color.dim("░".repeat(width - filled));
  return [`${bar} ${fit(progressText(view), window, width + 1)}`];
}

function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function stepLines(view: RunView, now: number, window: Window): string[] {
  const spinner = color.cyan(SPINNER.charAt(Math.floor(now / 100) % SPINNER.length));
  const warning = contextWarningText(view);
  return [
    ...(warning ? [`${color.yellow("!")} ${fit(warning, window, 2)}`] : []),
    ...view.gates.map(
      ({ id, question }) => `${color.yellow("?")} ${fit(t`Gate ${id}: ${question}`, window, 2)}`,
    ),
    ...view.current.map((step) => {
      const time = elapsed(now - step.since);
      const text = fit(step.text, window, time.length + 3);
      const taken = time.length + widthOf(text) + 5;
      const activity =
        step.activity && window.columns - taken > 10 ? `  ${fit(step.activity, window, taken)}` : "";
      return `${spinner} ${color.dim(time)} ${text}${color.dim(activity)}`;
    }),
  ];
}

function atMost(lines: string[], most: number): string[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 1), color.dim(`  ${t`and ${lines.length - most + 1} more`}`)];
}

export function frameLines(view: RunView, now: number, window: Window): string[] {
  const steps = atMost(stepLines(view, now, window), Math.max(Math.floor(window.rows / 2) - 2, 1));
  return ["", ...steps, ...progressLines(view, window)];
}

/** The rows that a prompt leaves to what goes on meanwhile. */
export function rowsUnderPrompt({ rows }: Window): number {
  return Math.min(Math.max(rows - 17, 0), 10);
}

/** The latest history and the work under way. It stays below the prompt, so that the gate's facts do not scroll away. */
export function linesUnderPrompt(
  view: RunView,
  news: readonly Entry[],
  now: number,
  window: Window,
): string[] {
  const rows = rowsUnderPrompt(window) - 2;
  if (rows < 1 || (news.length === 0 && view.current.length === 0 && view.gates.length === 0)) return [];
  const steps = rows < 3 ? [] : atMost(stepLines(view, now, window), Math.ceil(rows / 2));
  const latest = news.slice(Math.max(news.length - (rows - steps.length), 0));
  return [
    "",
    ...latest.map((entry) => entryLead(entry) + fit(entry.text, window, ENTRY_LEAD)),
    ...steps,
    ...progressLines(view, window),
  ];
}
