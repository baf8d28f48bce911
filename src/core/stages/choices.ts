// A model's choices as a gate's options.
import type { GateOption } from "../gates.ts";
import type { ResultOf } from "../results.ts";
import { oneLine } from "../text.ts";

const MOST_OPTIONS = 6;

/** Their ids are numbers, which is what keeps their words from being translated. */
export function toOptions(choices: ResultOf<"analyst">["questions"][number]["options"]): GateOption[] {
  return choices.slice(0, MOST_OPTIONS).map((choice, index) => {
    const {
      label,
      detail = "",
      risk,
      effort,
      when,
    } = typeof choice === "string" ? ({ label: choice } as Exclude<typeof choice, string>) : choice;
    return { id: String(index + 1), label: oneLine(label), detail: oneLine(detail, 600), risk, effort, when };
  });
}

export function optionLabelled(options: GateOption[], label: string | undefined): GateOption | undefined {
  return options.find((option) => option.label.toLowerCase() === oneLine(label ?? "").toLowerCase());
}
