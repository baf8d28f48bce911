import { join } from "node:path";
import type { Problem } from "../core/plan.ts";
import { count, printable } from "../core/text.ts";
import { pathWithin } from "./paths.ts";
import { planFolder } from "./plan-files.ts";

const MOST_SHOWN = 30;

/** From the current folder, unless the path lies outside it. */
export function shown(path: string): string {
  const near = pathWithin(".", path);
  return near === undefined ? path : near || ".";
}

/** The file of a problem in the plan at `path`, as a person would type it. */
export function pathOfProblem(path: string, file: string | undefined): string {
  return shown(file ? join(planFolder(path), file) : path);
}

/** One `file:line: severity: message` a line, which terminals make clickable. Errors come first. */
export function formatProblems(path: string, problems: readonly Problem[]): string {
  const lines = problems
    .toSorted((one, other) => Number(other.severity === "error") - Number(one.severity === "error"))
    .slice(0, MOST_SHOWN)
    .map(({ file, line, severity, message }) => {
      const source = pathOfProblem(path, file);
      return `${source}${line ? `:${line}` : ""}: ${severity}: ${message}`;
    });
  if (problems.length > MOST_SHOWN)
    lines.push(`… and ${count(problems.length - MOST_SHOWN, "more problem")}.`);
  return printable(lines.join("\n"));
}
