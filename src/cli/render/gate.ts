import { t } from "@vscode/l10n";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import type { CommandLine } from "./command-line.ts";
import { paragraphs, prose, whole } from "./layout.ts";

/** What an option does and, where the gate says so, its risk, its effort and when to choose it. */
export function optionDetail({ detail, risk, effort, when }: GateOption): string {
  const facts = [detail, risk && t`Risk: ${risk}`, effort && t`Effort: ${effort}`, when && t`When: ${when}`];
  return whole(facts.filter(Boolean).join(" · "));
}

export function optionLabel(gate: GateView, { id, label }: GateOption): string {
  return whole(id === gate.recommended ? t`${label} (recommended)` : label);
}

export function questionText({ question, step }: GateView): string {
  return `${step && step.of > 1 ? `(${step.number}/${step.of}) ` : ""}${whole(question)}`;
}

/** What the advisor said of the gate and of each option. An option that it made up is left out. */
function adviceLines({ advice, analysis, options }: GateView): string[] {
  if (!advice) return [];
  if (!analysis) return [`  ${t`Advice:`}`, ...prose(advice, "    ")];
  const { confidence, signals, recommended, escalateWhen } = analysis;
  const heading = {
    high: t`Advice (high confidence):`,
    medium: t`Advice (medium confidence):`,
    low: t`Advice (low confidence):`,
  }[confidence];
  const byOption = options.flatMap(({ id, label }) => {
    const said = analysis.options.find((each) => each.id === id)?.analysis ?? "";
    if (!said && id !== recommended) return [];
    const name = whole(id === recommended ? t`${label} (the advisor's choice)` : label);
    return [`    ${color.bold(name)}`, ...prose(said, "      ")];
  });
  const doubts = [
    !signals.evidenceComplete && t`The evidence is incomplete.`,
    !signals.rulesClear && t`The rules are unclear.`,
    signals.businessKnowledgeNeeded && t`This takes knowledge of the business.`,
    escalateWhen && t`Escalate when: ${escalateWhen}`,
  ];
  return [
    `  ${heading}`,
    ...prose(advice, "    "),
    ...byOption,
    ...prose(doubts.filter(Boolean).join(" "), "    ").map(color.yellow),
  ];
}

/** The question and all that a person needs to answer it. Never cut short: it may list commands to approve. */
export function gateFacts(gate: GateView, detail = prose(gate.detail)): string[] {
  const recommended = gate.options.find((option) => option.id === gate.recommended);
  const question = prose(t`Gate ${gate.id}: ${questionText(gate)}`, "");
  return paragraphs(
    [...question.map((line) => color.bold(color.yellow(line))), ...detail],
    gate.folder && !gate.detail.includes(gate.folder) ? prose(t`Folder: ${gate.folder}`) : [],
    adviceLines(gate),
    recommended && gate.reason
      ? [...prose(t`Recommended: ${whole(recommended.label)}`), ...prose(gate.reason, "    ")]
      : [],
  );
}

/** What an option's free text is for, and whether it may be left out. */
export function textPrompt({ required, prompt }: NonNullable<GateOption["text"]>): string {
  return whole(required || /[(（](?:optional|可选)[)）]$/.test(prompt) ? prompt : t`${prompt} (optional)`);
}

/** A gate with the command for each of its answers. */
export function gateLines(gate: GateView, commandLine: CommandLine): string[] {
  const options = gate.options.flatMap((option) => {
    const [label, detail] = [optionLabel(gate, option), optionDetail(option)];
    const command = commandLine("answer", gate.id, option.id) + (option.text?.required ? ' --text "…"' : "");
    return [
      ...prose(detail ? t`${label}: ${detail}` : label),
      `    ${color.cyan(command)}`,
      ...prose(option.text ? `--text: ${textPrompt(option.text)}` : "", "    ").map(color.dim),
    ];
  });
  // The options say all that the detail of a choice of routes does.
  return paragraphs(gateFacts(gate, gate.kind === "route" ? [] : undefined), options);
}
