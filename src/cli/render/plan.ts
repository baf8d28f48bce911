import type { Dependency, Problem, Task } from "../../core/plan.ts";
import { count, oneLine, some } from "../../core/text.ts";
import type { PlanInspection } from "../../engine/inspect.ts";
import { color } from "../output.ts";
import { paragraphs, whole, widest } from "./layout.ts";

function dependencyText({ id, gate }: Dependency): string {
  return { accepted: id, checkpoint: `${id} (checkpoint)`, phase: `phase ${id}` }[gate];
}

function taskLines(task: Task, width: number): string[] {
  const notes = [
    task.level,
    task.optional && "optional",
    task.with && `with ${task.with}`,
    task.requires.length > 0 && `after ${some(task.requires.map(dependencyText))}`,
  ];
  const mark = task.done ? color.green("✓") : color.dim("○");
  const note = color.dim(whole(notes.filter(Boolean).join(", ")));
  const details = [
    ...(task.files.length > 0 ? [`files: ${some(task.files)}`] : []),
    ...task.verify.map((command) => `verify: ${command}`),
  ];
  return [
    `  ${mark} ${whole(task.id).padEnd(width)}  ${oneLine(task.title, 80)}  ${note}`,
    ...details.map((detail) => " ".repeat(width + 6) + color.dim(whole(detail))),
  ];
}

/** As compilers print them, so that a terminal links the place. */
function problemLine(problem: Problem, source: string): string {
  const place = whole([problem.file ?? source, problem.line].filter(Boolean).join(":"));
  const paint = problem.severity === "error" ? color.red : color.yellow;
  return `${place}: ${paint(problem.severity)}: ${whole(problem.message)}`;
}

export function planLines(plan: PlanInspection, source: string): string[] {
  const { problems } = plan;
  const width = widest(plan.tasks.map((task) => whole(task.id)));
  const done = plan.tasks.filter((task) => task.done).length;
  const errors = problems.filter((problem) => problem.severity === "error").length;
  const sizes = [
    `${plan.format} format`,
    count(plan.phases.length, "phase"),
    count(plan.tasks.length, "task") + (done ? ` (${done} already done)` : ""),
    count(plan.requirements.length, "requirement"),
  ];
  return paragraphs(
    [`${color.bold(oneLine(plan.title))}: ${sizes.join(", ")}`],
    ...plan.phases.map((phase) => [
      color.bold(oneLine(`Phase ${phase.id}: ${phase.title}`)),
      ...plan.tasks.filter((task) => task.phase === phase.id).flatMap((task) => taskLines(task, width)),
    ]),
    problems.map((problem) => problemLine(problem, source)),
    [
      errors
        ? color.red(`The plan cannot be run: ${count(errors, "error")}.`)
        : color.green("The plan can be run."),
    ],
  );
}
