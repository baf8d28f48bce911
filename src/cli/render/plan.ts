import { t } from "@vscode/l10n";
import type { Problem, Task } from "../../core/plan.ts";
import { some } from "../../core/text.ts";
import type { PlanInspection } from "../../engine/inspect.ts";
import { color } from "../output.ts";
import { cut, paragraphs, prose, whole } from "./layout.ts";
import { dependencyText, STATE_MARKS, taskRow } from "./task.ts";
import { widest } from "./width.ts";
import { clauses } from "./words.ts";

function taskLines(task: Task, width: number): string[] {
  const note = clauses(
    task.level,
    task.optional && t`optional`,
    task.with && t`with ${task.with}`,
    task.requires.length > 0 && t`after ${some(task.requires.map(dependencyText))}`,
  );
  const details = [
    ...(task.files.length > 0 ? [`files: ${some(task.files)}`] : []),
    ...task.verify.map((command) => `verify: ${command}`),
  ];
  return [
    ...taskRow(STATE_MARKS[task.done ? "accepted" : "pending"], task, note, width),
    ...details.flatMap((detail) => prose(whole(detail), " ".repeat(width + 6)).map(color.dim)),
  ];
}

/** As compilers print them, so that a terminal links the place. */
function problemLine(problem: Problem, source: string): string {
  const place = whole([problem.file ?? source, problem.line].filter(Boolean).join(":"));
  const paint = problem.severity === "error" ? color.red : color.yellow;
  return `${place}: ${paint(problem.severity)}: ${whole(problem.message)}`;
}

function sizeText({ format, phases, tasks, requirements }: PlanInspection): string {
  const done = tasks.filter((task) => task.done).length;
  return clauses(
    t`${format} format`,
    phases.length === 1 ? t`1 phase` : t`${phases.length} phases`,
    tasks.length === 1 ? t`1 task` : t`${tasks.length} tasks`,
    done > 0 && t`${done} already done`,
    requirements.length === 1 ? t`1 requirement` : t`${requirements.length} requirements`,
  );
}

function verdict({ problems }: PlanInspection): string {
  const errors = problems.filter((problem) => problem.severity === "error").length;
  if (errors === 0) return color.green(t`The plan can be run.`);
  return color.red(
    errors === 1 ? t`The plan cannot be run: 1 error.` : t`The plan cannot be run: ${errors} errors.`,
  );
}

export function planLines(plan: PlanInspection, source: string): string[] {
  const width = widest(plan.tasks.map((task) => whole(task.id)));
  const title = (text: string): string[] => prose(cut(text, 200), "").map(color.bold);
  return paragraphs(
    [...title(plan.title), ...prose(sizeText(plan))],
    ...plan.phases.map((phase) => [
      ...title(t`Phase ${phase.id}: ${phase.title}`),
      ...plan.tasks.filter((task) => task.phase === phase.id).flatMap((task) => taskLines(task, width)),
    ]),
    plan.problems.map((problem) => problemLine(problem, source)),
    [verdict(plan)],
  );
}
