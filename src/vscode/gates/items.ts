// A gate's options as the items of a quick-pick.
import { t } from "@vscode/l10n";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { plain } from "../plain.ts";
import { optionFacts, optionTitle, recommendedFirst } from "./text.ts";

export const BACK = "back";

export interface OptionItem {
  label: string;
  description?: string;
  detail?: string;
  alwaysShow?: boolean;
  option: GateOption;
}

export function optionItem(gate: GateView, option: GateOption): OptionItem {
  const recommended = option.id === gate.recommended;
  const detail = plain([option.detail, ...optionFacts(option)].filter(Boolean).join(" · "), 600);
  return {
    label: `$(${recommended ? "star-full" : "blank"}) ${plain(optionTitle(option))}`,
    description: recommended
      ? plain(gate.reason ? t`Recommended: ${gate.reason}` : t`Recommended`)
      : undefined,
    detail: detail ? `$(blank) ${detail}` : undefined,
    option,
  };
}

/** What is typed filters the options, and is also the answer for the one that takes text. */
export function stepItems(gate: GateView, typed: string): OptionItem[] {
  const items = recommendedFirst(gate)
    .filter(({ id }) => id !== BACK)
    .map((option) => (option.text && typed ? typedItem(option, typed) : optionItem(gate, option)));
  // One line each, or they would push the requirements out of sight.
  return gate.kind === "requirements" ? items.map(({ detail: _, ...item }) => item) : items;
}

export function typedItem(option: GateOption, typed: string): OptionItem {
  return {
    label: `$(edit) ${plain(option.label)}`,
    description: typed ? `“${plain(typed)}”` : t`Type it above, then press Enter`,
    alwaysShow: true,
    option,
  };
}
