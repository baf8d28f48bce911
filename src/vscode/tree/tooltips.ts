import { count, firstLines, shortCommit, some } from "../../core/text.ts";
import type { GateView, RunView, TaskView } from "../../core/views/types.ts";
import { plainMarkdown } from "../plain.ts";
import { contextText, usageLines, usageText } from "../usage.ts";

type Paragraph = string | false | null | undefined;

/** Markdown in which the bold heading is the only markup. */
export function tooltip(heading: string, ...paragraphs: Paragraph[]): string {
  const body = paragraphs.flatMap((paragraph) => (paragraph ? [plainMarkdown(paragraph)] : []));
  return [`**${plainMarkdown(heading)}**`, ...body].join("\n\n");
}

export function runTooltip(view: RunView): string {
  return tooltip(
    view.title,
    `${view.branch}, from ${view.base}${view.tasks.length > 0 ? `\nPlan: ${view.plan}` : ""}`,
    view.next,
    view.caveats.join("\n"),
    usageLines(view).join("\n"),
    view.delivery?.message,
  );
}

export function taskTooltip(task: TaskView, step?: RunView["current"][number]): string {
  const facts = [
    task.state.replace("_", " "),
    task.level,
    task.attempts > 0 && count(task.attempts, "attempt"),
    task.commit && shortCommit(task.commit),
  ];
  const requires = task.requires.map(({ id, gate }) => (gate === "phase" ? `phase ${id}` : id));
  return tooltip(
    `${task.id} ${task.title}`,
    facts.filter(Boolean).join(" · "),
    [task.note, step?.activity, step && contextText(step)].filter(Boolean).join("\n"),
    task.usage.dispatches > 0 && usageText(task.usage),
    requires.length > 0 && `Requires ${some(requires, 8)}`,
    firstLines(task.summary, 10),
    task.lastFailure && `Last failure: ${firstLines(task.lastFailure, 8, 600)}`,
    ...task.findings
      .slice(0, 5)
      .map(({ severity, message }) => `${severity}: ${firstLines(message, 3, 300)}`),
    task.findings.length > 5 && `The report lists all ${task.findings.length} findings.`,
  );
}

export function gateTooltip(gate: GateView): string {
  return tooltip(gate.question, firstLines(gate.detail, 12), "Click to read all of it and answer.");
}
