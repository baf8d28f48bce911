import { count, oneLine, shortCommit } from "../../core/text.ts";
import type { Mode, RunView, TaskState, TaskView } from "../../core/views/types.ts";
import { hasEnded } from "../exit.ts";
import { color } from "../output.ts";
import type { CommandLine } from "./command-line.ts";
import { gateLines } from "./gate.ts";
import { paragraphs, table, whole, widest } from "./layout.ts";
import { contextWarningText, usageLines } from "./usage.ts";

const MODES: Record<Mode, string> = {
  planning: "planning",
  executing_task: "running",
  reviewing_task: "reviewing a task",
  reviewing_phase: "reviewing a phase",
  awaiting_user: "waiting for you",
  awaiting_clear: "waiting for a new chat",
  reconcile_workspace: "waiting for you: its branch moved",
  replan_required: "waiting for you: its plan changed",
  research_refresh_needed: "refreshing its research",
  paused_by_user: "paused",
  completed: "completed",
  failed: "failed",
  cancelled: "cancelled",
};

const MARKS: Record<TaskState, string> = {
  pending: color.dim("○"),
  running: color.cyan("●"),
  checkpointed: color.cyan("✓"),
  accepted: color.green("✓"),
  blocked: color.yellow("?"),
  failed: color.red("✗"),
  needs_revalidation: color.yellow("!"),
  skipped: color.dim("-"),
};

/** Above this many tasks, `status` lists only those that are under way or need attention. */
const LARGE_PLAN = 60;

export function modeText(view: RunView): string {
  return view.work && !view.live && !hasEnded(view) ? "waiting to be resumed" : MODES[view.mode];
}

export function progressText({ progress, tasks }: RunView): string {
  if (progress.total === 0) return "no plan yet";
  const skipped = progress.skipped > 0 ? `, ${progress.skipped} skipped` : "";
  const landed = tasks.filter((task) => task.state === "checkpointed").length;
  const unreviewed = landed > 0 ? `, ${landed} awaiting review` : "";
  const phase = progress.phases > 1 ? `, phase ${progress.phase} of ${progress.phases}` : "";
  return `${progress.done} of ${count(progress.total, "task")} done${skipped}${unreviewed}${phase}`;
}

function headline(view: RunView): string {
  const paint = view.mode === "completed" ? color.green : hasEnded(view) ? color.red : color.yellow;
  const mode = view.live && view.work ? color.cyan(modeText(view)) : paint(modeText(view));
  return `${color.bold(oneLine(view.title))}: ${mode} (${progressText(view)})`;
}

function facts(view: RunView, extra: [name: string, value: string | undefined]): string[] {
  const at = view.tasks.length > 0 ? ` at ${shortCommit(view.tip)}` : "";
  return table([
    ["  Run", whole(view.run)],
    ["  Branch", whole(`${view.branch}${at}, based on ${view.base}`)],
    ...(extra[1] ? [[`  ${extra[0]}`, whole(extra[1])]] : []),
  ]);
}

function caveats(view: RunView): string[] {
  const warnings = [contextWarningText(view) ?? [], view.caveats].flat();
  return warnings.map((warning) => `${color.yellow("!")} ${whole(warning)}`);
}

function taskLines(view: RunView, all: boolean): string[] {
  const quiet = (task: TaskView): boolean => task.state === "pending" || task.state === "accepted";
  const shown =
    all || view.tasks.length <= LARGE_PLAN ? view.tasks : view.tasks.filter((task) => !quiet(task));
  const width = widest(shown.map((task) => whole(task.id)));
  const line = (task: TaskView): string => {
    const notes = [
      task.note || task.state.replace("_", " "),
      task.attempts > 1 && count(task.attempts, "attempt"),
    ];
    const note = color.dim(oneLine(notes.filter(Boolean).join(", ")));
    return `  ${MARKS[task.state]} ${whole(task.id).padEnd(width)}  ${oneLine(task.title, 80)}  ${note}`;
  };
  const lines = view.phases.flatMap((phase) => [
    `${color.bold(oneLine(`Phase ${phase.id}: ${phase.title}`))} ${color.dim(`${phase.done}/${phase.total}`)}`,
    ...shown.filter((task) => task.phase === phase.id).map(line),
  ]);
  const hidden = view.tasks.length - shown.length;
  return hidden
    ? [...lines, color.dim(`${hidden} pending or accepted tasks are left out; --all lists them.`)]
    : lines;
}

function suggestions(view: RunView): [words: string[], why: string][] {
  if (view.mode === "completed") {
    if (view.delivery?.ok && view.delivery.how !== "keep") return [[["clean"], "remove what is merged"]];
    return [
      [["report"], "read what was proved"],
      [["open"], "try the result"],
      [["deliver", "--merge"], "or --squash, or --pr"],
    ];
  }
  if (view.mode === "cancelled") return [[["report"], "read what was done"]];
  if (view.mode === "failed") return [[["resume"], "retry, skip or replan"]];
  if (view.live && view.mode !== "paused_by_user") return [];
  return [[["resume"], view.gates.length > 0 && !view.work ? "after you have answered" : "carry on"]];
}

function nextSteps(view: RunView, commandLine: CommandLine): string[] {
  const steps = suggestions(view).map(([words, why]) => ({ command: commandLine(...words), why }));
  const width = widest(steps.map((step) => step.command));
  return [
    color.bold("Next:") + (view.next === view.delivery?.message ? "" : ` ${whole(view.next)}`),
    ...steps.map((step) => `  ${color.cyan(step.command.padEnd(width))}  ${color.dim(`# ${step.why}`)}`),
  ];
}

function stepLine({ text, context }: RunView["current"][number]): string {
  const left = context === null ? "unknown" : `${Math.round((context ?? 0) * 100)}%`;
  return `${color.bold("Now:")} ${oneLine(text)}${context === undefined ? "" : color.dim(`  context left: ${left}`)}`;
}

export function statusLines(view: RunView, commandLine: CommandLine, all: boolean): string[] {
  const current = view.live ? view.current : [];
  return paragraphs(
    [headline(view), ...facts(view, ["Delivery", view.delivery?.message])],
    taskLines(view, all),
    current.map(stepLine),
    usageLines(view),
    caveats(view),
    ...view.gates.map((gate) => gateLines(gate, commandLine)),
    nextSteps(view, commandLine),
  );
}

/** What a command that drove a run ends with. */
export function summaryLines(view: RunView, commandLine: CommandLine, report?: string): string[] {
  return paragraphs(
    [headline(view), ...facts(view, ["Report", report])],
    caveats(view),
    ...view.gates.map((gate) => gateLines(gate, commandLine)),
    nextSteps(view, commandLine),
  );
}
