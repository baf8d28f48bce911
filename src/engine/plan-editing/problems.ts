// A plan's problems, each at the words that cause it.
import type { Problem } from "../../core/plan.ts";
import type { PlanMap } from "./map.ts";
import { mentionsOn } from "./mentions.ts";

export interface Span {
  line: number;
  from: number;
  to: number;
}

export type PlacedProblem = Pick<Problem, "severity" | "message"> & Span & { file: string };

/** An editor shows no more than this. */
const MOST = 1000;

export function placedProblems(map: PlanMap): PlacedProblem[] {
  const { problems, plan } = map.loaded;
  const errors = problems.filter(({ severity }) => severity === "error");
  // A plain checklist may never be meant for Stepwell, so it gets no advice.
  const warnings = plan.format === "checklist" ? [] : problems.filter(({ severity }) => severity !== "error");
  return [...errors, ...warnings].slice(0, MOST).map((problem) => {
    const { severity, message, line = 1 } = problem;
    const file = map.fileOf(problem);
    const text = map.pages.get(file)?.texts[line - 1] ?? "";
    const whole = { line, from: text.length - text.trimStart().length, to: text.trimEnd().length };
    return { file, severity, message, ...(causeOf(map, file, line, message) ?? whole) };
  });
}

/** Lint knows only a task's heading. The cause is the unknown id, path or command below it that the message names. */
function causeOf(map: PlanMap, file: string, heading: number, message: string): Span | undefined {
  const { texts = [], sections = [] } = map.pages.get(file) ?? {};
  const index = sections.findLastIndex(({ line }) => line === heading);
  if (index < 0) return undefined;
  const end = sections[index + 1]?.line ?? texts.length + 1;
  const words = new Set(message.split(/\s/).map((word) => word.replace(/[.,]$/, "")));
  for (let line = heading + 1; line < end; line++) {
    const field = map.fieldAt(file, line);
    if (!field) continue;
    const unknown = mentionsOn(map, file, line).find(({ id, entry }) => !entry && words.has(id));
    if (unknown) return { line, from: unknown.from, to: unknown.to };
    for (const { 0: quoted, 1: inside, index: from } of (texts[line - 1] ?? "").matchAll(/`([^`]+)`/g))
      if (message.includes(`"${inside}"`)) return { line, from, to: from + quoted.length };
  }
  return undefined;
}
