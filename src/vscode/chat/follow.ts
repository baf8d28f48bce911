// A run as the text and buttons of one chat response.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { GateOption } from "../../core/gates.ts";
import type { Entry, RunView } from "../../core/views/types.ts";
import { IN_CHAT } from "../commands/answer.ts";
import type { Context } from "../commands/context.ts";
import { isIntake, optionFacts, optionTitle, recommendedFirst } from "../gates/text.ts";
import { historyMark } from "../output.ts";
import { plain, plainMarkdown } from "../plain.ts";
import { hasEnded, standingOf, summaryOf } from "../standing.ts";
import { idOf, type Target } from "../target.ts";
import { tooltip } from "../tree/tooltips.ts";
import { contextText, usageLines } from "../usage.ts";
import { labelled } from "../words.ts";
import type { OpenGate } from "../workspace.ts";

/** Streams until the run ends or is paused. Stopping the response stops only the watching. */
export async function follow(
  { workspace, announcer }: Context,
  target: Target,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<void> {
  const shown = new Set<string>();
  let doing = "";
  const unwatch = workspace.project(target).watch(({ run, entries }) => {
    if (run === target.run) for (const entry of entries.filter(isNews)) showEntry(stream, entry);
  });
  await workspace.repository(target.root).refresh([target.run]);
  await workspace.until(() => {
    const view = workspace.view(target);
    for (const open of workspace.gatesOf(target).filter(({ gate }) => !shown.has(gate.id))) {
      shown.add(open.gate.id);
      // Later gates may come when the chat is long out of sight, so they keep their notification.
      if (isIntake(open.gate) || open.gate.kind === "before-implementation") announcer.markShown(open);
      showGate(stream, open);
    }
    const now = plain(view?.current.map(({ text }) => text).join(" · ") ?? "");
    if (now && now !== doing) stream.progress(now);
    doing = now;
    return !view || hasEnded(view) || standingOf(view) === "paused";
  }, token);
  unwatch();
  const view = workspace.view(target);
  if (view && !token.isCancellationRequested) showRun(stream, target, view);
}

/** A gate is shown whole when it opens, and the routine steps show as progress. */
function isNews({ tone, type }: Entry): boolean {
  return type === "gate-closed" || (tone !== "info" && type !== "gate-opened");
}

function showEntry(stream: vscode.ChatResponseStream, entry: Entry): void {
  stream.markdown(`${plainMarkdown(`${historyMark(entry)} ${entry.text}`)}\n\n`);
}

export function showGate(stream: vscode.ChatResponseStream, { gate, target }: OpenGate): void {
  const step = gate.step ? ` (${gate.step.number}/${gate.step.of})` : "";
  // Markdown would drop the indentation, or take it for code.
  const detail = gate.detail.replace(/^ +/gm, (indent) => `\u2060${"\u00a0".repeat(indent.length)}`);
  const options = recommendedFirst(gate);
  const about = (option: GateOption): string =>
    [option.detail, ...optionFacts(option)].filter(Boolean).join(" · ");
  // The numbered options are a model's. Stepwell's own explain themselves, and would push the question out of sight.
  const explained = options.filter((option) => option.risk || (/^\d+$/.test(option.id) && about(option)));
  const paragraphs = [
    gate.kind !== "route" && detail,
    ...explained.map((option) => labelled(option.label, about(option))),
    gate.reason && `★ ${gate.reason}`,
    gate.advice && t`The advisor says: ${gate.advice}`,
  ];
  stream.markdown(`${tooltip(gate.question + step, ...paragraphs)}\n\n`);
  for (const file of gate.files ?? []) stream.reference(vscode.Uri.file(file));
  for (const option of options) {
    stream.button({
      title: `${option.id === gate.recommended ? "★ " : ""}${plain(optionTitle(option), 60)}`,
      // A screen reader says this in place of the title.
      tooltip: plain(labelled(option.label, about(option)), 600),
      command: "stepwell.answer",
      arguments: [idOf(target), option.id, IN_CHAT],
    });
  }
}

export function showRun(stream: vscode.ChatResponseStream, target: Target, view: RunView): void {
  const steps = view.current.map((step) => [step.text, contextText(step)].filter(Boolean).join(" · "));
  const paragraphs = [steps, view.caveats, [t`Next: ${view.next}`], usageLines(view).slice(0, 1)].map(
    (lines) => lines.join("\n"),
  );
  stream.markdown(`${tooltip(labelled(view.title, summaryOf(view)), ...paragraphs)}\n\n`);
  const button = (title: string, name: string): void =>
    stream.button({ title, command: `stepwell.${name}`, arguments: [idOf(target)] });
  const standing = standingOf(view);
  if (standing === "completed") {
    button(t`Show Report`, "showReport");
    button(t`Deliver…`, "deliver");
  } else if (["paused", "failed", "interrupted"].includes(standing)) button(t`Resume`, "resume");
}
