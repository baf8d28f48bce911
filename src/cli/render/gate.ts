import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import type { CommandLine } from "./command-line.ts";
import { block, paragraphs, whole } from "./layout.ts";

/** What an option does and, where the gate says so, its risk, its effort and when to choose it. */
export function optionDetail(option: GateOption): string {
  const facts = [
    option.detail,
    option.risk && `Risk: ${option.risk}`,
    option.effort && `Effort: ${option.effort}`,
    option.when && `When: ${option.when}`,
  ];
  return whole(facts.filter(Boolean).join(" · "));
}

export function optionLabel(gate: GateView, option: GateOption): string {
  return `${whole(option.label)}${option.id === gate.recommended ? " (recommended)" : ""}`;
}

export function questionText({ question, step }: GateView): string {
  return `${step && step.of > 1 ? `(${step.number}/${step.of}) ` : ""}${whole(question)}`;
}

/** The question and all that a person needs to answer it. Never cut short: it may list commands to approve. */
export function gateFacts(gate: GateView, detail = block(gate.detail)): string[] {
  const recommended = gate.options.find((option) => option.id === gate.recommended);
  return paragraphs(
    [`${color.yellow(`Gate ${whole(gate.id)}:`)} ${color.bold(questionText(gate))}`, ...detail],
    gate.folder && !gate.detail.includes(gate.folder) ? [`  Folder: ${whole(gate.folder)}`] : [],
    gate.advice ? ["  Advice:", ...block(gate.advice, "    ")] : [],
    recommended && gate.reason
      ? [`  Recommended: ${whole(recommended.label)}`, ...block(gate.reason, "    ")]
      : [],
  );
}

/** A gate with the command for each of its answers. */
export function gateLines(gate: GateView, commandLine: CommandLine): string[] {
  const options = gate.options.flatMap((option) => {
    const command = commandLine("answer", gate.id, option.id);
    const text = option.text?.required ? ' --text "…"' : "";
    const detail = optionDetail(option);
    return [
      `  ${optionLabel(gate, option)}${detail ? color.dim(`: ${detail}`) : ""}`,
      `    ${color.cyan(command + text)}`,
      ...(option.text
        ? [color.dim(`    --text${text ? "" : " (optional)"}: ${whole(option.text.prompt)}`)]
        : []),
    ];
  });
  // The options say all that the detail of a choice of routes does.
  return paragraphs(gateFacts(gate, gate.kind === "route" ? [] : undefined), options);
}
