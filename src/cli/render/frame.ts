import { oneLine } from "../../core/text.ts";
import type { RunView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { progressText } from "./run.ts";
import { contextWarningText } from "./usage.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_WIDTH = 16;

function bar({ progress }: RunView): string {
  const filled = Math.floor((BAR_WIDTH * (progress.done + progress.skipped)) / Math.max(progress.total, 1));
  return color.green("█".repeat(filled)) + color.dim("░".repeat(BAR_WIDTH - filled));
}

function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** The live part of the screen. It must fit the window, because what scrolls out cannot be redrawn. */
export function frameLines(view: RunView, now: number, window: { rows: number; columns: number }): string[] {
  const fit = (text: string, taken: number): string => oneLine(text, Math.max(window.columns - taken - 1, 2));
  const spinner = color.cyan(SPINNER.charAt(Math.floor(now / 100) % SPINNER.length));
  const warning = contextWarningText(view);
  const steps = [
    ...(warning ? [`${color.yellow("!")} ${fit(warning, 2)}`] : []),
    ...view.gates.map((gate) => `${color.yellow("?")} ${fit(`Gate ${gate.id}: ${gate.question}`, 2)}`),
    ...view.current.map((step) => {
      const time = elapsed(now - step.since);
      const text = fit(step.text, time.length + 3);
      const taken = time.length + text.length + 5;
      const activity = step.activity && window.columns - taken > 10 ? `  ${fit(step.activity, taken)}` : "";
      return `${spinner} ${color.dim(time)} ${text}${color.dim(activity)}`;
    }),
  ];
  const room = Math.max(Math.floor(window.rows / 2) - 2, 1);
  const shown =
    steps.length > room
      ? [...steps.slice(0, room - 1), color.dim(`  and ${steps.length - room + 1} more`)]
      : steps;
  const progress = view.progress.total > 0 ? [`${bar(view)} ${fit(progressText(view), BAR_WIDTH + 1)}`] : [];
  return ["", ...shown, ...progress];
}
