import type { PhaseView, RunView, TaskState, TaskView } from "../../core/views/types.ts";
import { holds } from "../gates/text.ts";
import { plain } from "../plain.ts";
import { hasEnded, type Standing, standingOf, summaryOf } from "../standing.ts";
import { idOf, type Target } from "../target.ts";
import { contextText } from "../usage.ts";
import { gateTooltip, runTooltip, taskTooltip, tooltip } from "./tooltips.ts";

/** A codicon, and a theme colour. */
export type Icon = readonly [name: string, colour?: string];

/** How a row looks, as plain data: two of them compare equal when nothing needs drawing. */
export interface Look {
  label: string;
  description?: string;
  icon: Icon;
  /** What the icon says, for a screen reader. */
  state?: string;
  /** Markdown. */
  tooltip: string;
  /** Words that the menus in package.json match. */
  context?: string;
  /** The command that a click runs, with the row's id. */
  click?: string;
  /** Only for the first drawing: after that the editor keeps what the user chose. */
  expanded?: boolean;
}

export interface Row {
  id: string;
  look: Look;
  children: Row[];
}

const SPINNER: Icon = ["loading~spin", "charts.blue"];
const PASSED: Icon = ["pass-filled", "testing.iconPassed"];
export const FAILED: Icon = ["error", "testing.iconFailed"];
const ASKING: Icon = ["question", "list.warningForeground"];
const WARNING: Icon = ["warning", "list.warningForeground"];
const PENDING: Icon = ["circle-large-outline", "testing.iconUnset"];
const HELD: Icon = ["person", "list.warningForeground"];
const HALTED: Icon = ["debug-pause"];

export const GATE: Icon = ["bell-dot", "list.warningForeground"];

export const RUN_ICONS: Record<Standing, Icon> = {
  working: ["sync~spin", "charts.blue"],
  waiting: ASKING,
  interrupted: ["debug-disconnect", "list.warningForeground"],
  paused: HALTED,
  completed: PASSED,
  failed: FAILED,
  cancelled: ["circle-slash", "testing.iconSkipped"],
};

const PHASE_ICONS: Record<PhaseView["state"], Icon> = {
  pending: ["layers"],
  active: ["layers", "charts.blue"],
  accepted: ["layers", "testing.iconPassed"],
};

const TASK_ICONS: Record<TaskState, Icon> = {
  pending: PENDING,
  running: SPINNER,
  checkpointed: ["pass", "charts.blue"],
  accepted: PASSED,
  blocked: ASKING,
  failed: FAILED,
  needs_revalidation: ["history", "list.warningForeground"],
  skipped: ["debug-step-over", "testing.iconSkipped"],
};

/** Above this many tasks, only the phases under way start out open. */
const FEW_TASKS = 60;

export function gateRows(target: Target, view: RunView): Row[] {
  return view.gates.map((gate) =>
    leaf(idOf({ ...target, gate: gate.id }), {
      label: plain(gate.question),
      description: gate.question.includes(view.title) ? undefined : plain(view.title),
      icon: GATE,
      state: "question",
      tooltip: gateTooltip(gate),
      context: gate.folder ? "held" : "gate",
      click: "stepwell.answer",
    }),
  );
}

export function runRow(target: Target, view: RunView, place: { folder?: string; newest: boolean }): Row {
  const standing = standingOf(view);
  const caveats = view.caveats.map((caveat, index) =>
    leaf(idOf(target, `caveat ${index}`), { label: plain(caveat), icon: WARNING, tooltip: tooltip(caveat) }),
  );
  // Steps of a task show on its row. These belong to none: set-up, a phase's review, the audit.
  const steps = view.current
    .filter((step) => step.tasks.length === 0)
    .map((step, index) =>
      leaf(idOf(target, `step ${index}`), {
        label: plain(step.text),
        description: plain(step.activity ?? ""),
        icon: SPINNER,
        tooltip: tooltip(step.text, step.activity, contextText(step)),
      }),
    );
  return {
    id: idOf(target),
    look: {
      label: plain(view.title),
      description: [summaryOf(view), place.folder && plain(place.folder)].filter(Boolean).join(" · "),
      icon: RUN_ICONS[standing],
      tooltip: runTooltip(view),
      context: `run ${standing}${view.tasks.length > 0 ? " planned" : ""}`,
      expanded: place.newest || !hasEnded(view),
    },
    // Steps come and go, so they stand last, where they move no row under the pointer.
    children: [...caveats, ...phaseRows(target, view), ...steps],
  };
}

export function unreadableRow(target: Target, reason: string): Row {
  return leaf(idOf(target, "unreadable"), {
    label: plain(target.run),
    description: "cannot be read",
    icon: FAILED,
    tooltip: tooltip(target.run, reason),
  });
}

function phaseRows(target: Target, view: RunView): Row[] {
  const steps = new Map(view.current.flatMap((step) => step.tasks.map((task) => [task, step] as const)));
  const tasksOf = new Map(view.phases.map((phase): [number, Row[]] => [phase.id, []]));
  for (const task of view.tasks) {
    tasksOf.get(task.phase)?.push(taskRow(target, view, task, steps.get(task.id)));
  }
  const rows = view.phases.map((phase) => ({
    id: idOf(target, `phase ${phase.id}`),
    look: phaseLook(phase, view.tasks.length <= FEW_TASKS),
    children: tasksOf.get(phase.id) ?? [],
  }));
  // A lone phase would only repeat its run.
  return rows.length === 1 ? rows.flatMap((row) => row.children) : rows;
}

function phaseLook(phase: PhaseView, small: boolean): Look {
  const title = phase.title || `Phase ${phase.id}`;
  return {
    label: plain(title),
    description: `${phase.done}/${phase.total}`,
    icon: PHASE_ICONS[phase.state],
    tooltip: tooltip(title, `Phase ${phase.id} · ${phase.state} · ${phase.done} of ${phase.total} done`),
    expanded: small || phase.state === "active",
  };
}

function taskRow(target: Target, view: RunView, task: TaskView, step?: RunView["current"][number]): Row {
  const working = standingOf(view) === "working";
  const held = view.gates.some((gate) => holds(gate, task));
  const started = task.attempts > 0 || !!task.commit;
  return leaf(idOf({ ...target, task: task.id }), {
    label: plain(`${task.id} ${task.title}`),
    // A sidebar has room for only one of the two. The tooltip has both.
    description: plain(step?.activity || task.note),
    // A spinner says that something is happening right now, which a paused or interrupted task cannot claim.
    icon: held ? HELD : task.state === "running" && !working ? HALTED : TASK_ICONS[task.state],
    state: task.state.replace("_", " "),
    tooltip: taskTooltip(task, step),
    context: ["task", ...task.can, started && "started", task.commit && "landed", held && "held"]
      .filter(Boolean)
      .join(" "),
  });
}

export function leaf(id: string, look: Look): Row {
  return { id, look, children: [] };
}
