import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import type { GateOption } from "../../core/gates.ts";
import type { GateView } from "../../core/views/types.ts";
import { color } from "../output.ts";
import { optionLabel } from "./gate.ts";
import { whole } from "./layout.ts";

const NAME_WIDTH = 10;
const GAP = 3;
const NARROWEST = 20;
const WIDEST = 44;

/** A column for each route. Undefined where the window is too narrow for them. */
export function routeColumns(gate: GateView, columns: number): string[] | undefined {
  const routes = gate.options.filter((option) => !option.text);
  const width = Math.min(Math.floor((columns - NAME_WIDTH) / routes.length) - GAP, WIDEST);
  if (width < NARROWEST) return undefined;
  const row = (name: string, textOf: (route: GateOption) => string | undefined): string[] => {
    if (!routes.some(textOf)) return [];
    const cells = routes.map((route) =>
      wrapAnsi(whole(textOf(route) ?? ""), width, { hard: true }).split("\n"),
    );
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, index) => {
      const padded = cells.map(
        ({ [index]: line = "" }) => line + " ".repeat(width + GAP - stringWidth(line)),
      );
      return (color.dim(`  ${index === 0 ? name : ""}`.padEnd(NAME_WIDTH)) + padded.join("")).trimEnd();
    });
  };
  return [
    ...row("", (route) => optionLabel(gate, route)).map(color.bold),
    ...row("What", (route) => route.detail),
    ...row("Risk", (route) => route.risk),
    ...row("Effort", (route) => route.effort),
    ...row("When", (route) => route.when),
  ];
}
