import type { Key } from "node:readline";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { confirm, isCancel, select, text } from "@clack/prompts";
import { t } from "@vscode/l10n";
import type { GateOption } from "../../core/gates.ts";
import type { Request } from "../../core/requests.ts";
import type { GateView } from "../../core/views/types.ts";
import { color, print } from "../output.ts";
import { gateFacts, optionDetail, optionLabel, questionText, textPrompt } from "../render/gate.ts";
import { whole } from "../render/layout.ts";
import { routeColumns } from "../render/routes.ts";

/** An Enter pressed minutes ago must not sign off what was not yet on the screen. */
async function discardTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(50);
  process.stdin.setRawMode(false).pause();
}

/** A question of intake is short enough to stand in its prompt, with its reasons under it. */
function isBrief(gate: GateView): boolean {
  return gate.kind === "question" && !gate.advice && gate.detail.length < 400;
}

function messageOf(gate: GateView): string {
  const reasons = isBrief(gate) ? [gate.detail, gate.reason && t`Recommended because: ${gate.reason}`] : [];
  return [questionText(gate), ...reasons.flatMap((reason) => (reason ? color.dim(whole(reason)) : []))].join(
    "\n",
  );
}

function showFacts(gate: GateView): void {
  if (isBrief(gate)) return;
  const columns = gate.kind === "route" ? routeColumns(gate, process.stdout.columns) : undefined;
  print(["", ...gateFacts(gate, columns && ["", ...columns])]);
}

async function choose(
  gate: GateView,
  signal: AbortSignal,
  output: Writable,
): Promise<GateOption | undefined> {
  const choice = await select<string | null>({
    message: `${messageOf(gate)}\n${color.dim(t`↑/↓ to choose, Enter to confirm`)}`,
    // The library's own are always in English.
    showInstructions: false,
    options: [
      ...gate.options.map((option) => ({
        value: option.id,
        label: optionLabel(gate, option),
        hint: gate.kind === "route" ? whole(option.detail) : optionDetail(option),
      })),
      { value: null, label: t`Later`, hint: t`Leaves the gate open. Other work goes on.` },
    ],
    // With nothing recommended, a bare Enter decides nothing.
    initialValue: gate.recommended ?? null,
    signal,
    output,
  });
  return gate.options.find((option) => option.id === choice);
}

/** Asks a gate at the terminal. There is no answer if it is left for later, or if `dismissed` aborts. */
export async function askGate(
  gate: GateView,
  dismissed: AbortSignal,
  output: Writable,
): Promise<Request | undefined> {
  const interrupted = new AbortController();
  const signal = AbortSignal.any([dismissed, interrupted.signal]);
  // A prompt reads raw keys, so the terminal sends no signal for Ctrl-C.
  const onKey = (_: string, key: Key): void => {
    if (!key.ctrl || key.name !== "c") return;
    interrupted.abort();
    process.emit("SIGINT", "SIGINT");
  };
  process.stdin.on("keypress", onKey);
  try {
    await discardTypedAhead();
    if (!signal.aborted) showFacts(gate);
    while (!signal.aborted) {
      const option = await choose(gate, signal, output);
      if (!option) return undefined;
      const answer = { type: "answer", gate: gate.id, option: option.id } as const;
      if (!option.text) return answer;
      const { required } = option.text;
      const typed = await text({
        message: textPrompt(option.text),
        validate: (value) =>
          required && !value?.trim() ? t`Type an answer, or press Esc to go back.` : undefined,
        signal,
        output,
      });
      if (!isCancel(typed)) return typed.trim() ? { ...answer, text: typed.trim() } : answer;
    }
    return undefined;
  } finally {
    process.stdin.off("keypress", onKey);
  }
}

/** Undefined if the person left the prompt. */
export async function askText(message: string, placeholder: string): Promise<string | undefined> {
  const typed = await text({
    message,
    placeholder,
    validate: (value) => (value?.trim() ? undefined : t`Type an answer, or press Esc to leave.`),
  });
  return isCancel(typed) ? undefined : typed.trim();
}

/** Undefined if the person left the prompt. */
export async function askYesOrNo(message: string): Promise<boolean | undefined> {
  await discardTypedAhead();
  const agreed = await confirm({ message, active: t`Yes`, inactive: t`No` });
  return isCancel(agreed) ? undefined : agreed;
}
