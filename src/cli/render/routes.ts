import { t } from "@vscode/l10n";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { optionLabel } from "./gate.ts";
import { whole } from "./layout.ts";
import { padded, widthOf, wrapped } from "./width.ts";

const NAME_WIDTH = 10;
const GAP = 3;
const NARROWEST = 20;
const WIDEST = 44;

/** A column for each route. Undefined where the window is too narrow for them. */
export function routeColumns(gate: GateView, columns: number): string[] | undefined {
  const routes = gate.options.filter((option) => !option.text);
  const width = Math.min(Math.floor((columns - NAME_WIDTH) / routes.length) - GAP, WIDEST);
  if (width < NARROWEST) return undefined;
  let overflows = false;
  const row = (name: string, textOf: (route: GateOption) => string | undefined): string[] => {
    if (!routes.some(textOf)) return [];
    const cells = routes.map((route) => wrapped(whole(textOf(route) ?? ""), width));
    overflows ||= cells.flat().some((line) => widthOf(line) > width);
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, index) => {
      const line = cells.map((cell) => padded(cell[index] ?? "", width + GAP)).join("");
      return (color.dim(padded(`  ${index === 0 ? name : ""}`, NAME_WIDTH)) + line).trimEnd();
    });
  };
  const lines = [
    ...row("", (route) => optionLabel(gate, route)).map(color.bold),
    ...row(t`What`, (route) => route.detail),
    ...row(t`Risk`, (route) => route.risk),
    ...row(t`Effort`, (route) => route.effort),
    ...row(t`When`, (route) => route.when),
  ];
  return overflows ? undefined : lines;
}
