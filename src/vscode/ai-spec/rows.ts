import type { Overview } from "../../compat/runtime-state.ts";
import { count, firstLines } from "../../core/text.ts";
import { plain } from "../plain.ts";
import { idOf } from "../target.ts";
import { FAILED, GATE, type Icon, type Look, leaf, type Row, RUN_ICONS } from "../tree/rows.ts";
import { tooltip } from "../tree/tooltips.ts";
import type { AiSpecRun } from "./runs.ts";
import { gateDetail, gateQuestion } from "./text.ts";

const MOST_EVENTS = 50;

/** Nothing spins: the state cannot tell whether anyone is still at work. */
const ICONS = new Map<string, Icon>([
  ["running", ["play-circle", "charts.blue"]],
  ["paused", RUN_ICONS.paused],
  ["waiting-confirm", RUN_ICONS.waiting],
  ["waiting-approval", RUN_ICONS.waiting],
  ["blocked", RUN_ICONS.waiting],
  ["success", RUN_ICONS.completed],
  ["failed", RUN_ICONS.failed],
  ["cancelled", RUN_ICONS.cancelled],
]);

export function aiSpecGateRows(run: AiSpecRun): Row[] {
  if ("damage" in run || !run.overview.gate) return [];
  const { overview, folder } = run;
  const { gate } = run.overview;
  const question = gateQuestion(overview, gate);
  return [
    leaf(idOf({ root: folder, run: overview.run, gate: gate.id }, "ai-spec"), {
      label: plain(question),
      description: "ai-spec-auto",
      icon: GATE,
      state: "question",
      tooltip: tooltip(plain(question), firstLines(gateDetail(gate), 12)),
      context: "ai-spec gate",
      click: "stepwell.approveAiSpec",
    }),
  ];
}

/** `place` names the folder, where the window has several. */
export function aiSpecRow(run: AiSpecRun, place?: string): Row {
  const described = (...parts: string[]): string => plain([...parts, place].filter(Boolean).join(" · "));
  if ("damage" in run)
    return leaf(idOf({ root: run.folder, run: "" }, "ai-spec"), {
      label: "ai-spec-auto",
      // The file's name would push the reason out of sight. The tooltip has both.
      description: described(run.damage.replace(/^\S+\.json is /, "")),
      icon: FAILED,
      state: "cannot be read",
      tooltip: tooltip("The ai-spec-auto run cannot be read", run.damage, "Click to open its state."),
      click: "stepwell.openAiSpecState",
    });
  const { run: id, title, status, role, ended, events } = run.overview;
  return {
    id: idOf({ root: run.folder, run: id }, "ai-spec"),
    look: {
      label: plain(title),
      description: described(status, "ai-spec-auto"),
      icon: ICONS.get(status) ?? ["circle-large-outline"],
      tooltip: tooltip(
        plain(title),
        `ai-spec-auto run ${id}`,
        described(status, role),
        events.length > MOST_EVENTS &&
          `The latest ${MOST_EVENTS} of ${count(events.length, "event")} are listed.`,
      ),
      context: `ai-spec ${ended ? "ended" : "live"}`,
      expanded: !ended,
    },
    children: [...roleRows(run.folder, run.overview), ...eventRows(run.folder, run.overview)],
  };
}

/** A row of its own, because a sidebar has no room for it beside the title and the status. */
function roleRows(root: string, { run, role, ended }: Overview): Row[] {
  if (!role || ended) return [];
  const look: Look = {
    label: plain(role),
    description: "current role",
    icon: ["account"],
    tooltip: tooltip(plain(role), "The role whose turn it is."),
  };
  return [leaf(idOf({ root, run }, "ai-spec role"), look)];
}

/** Newest first, so that what just happened stands next to the status. */
function eventRows(root: string, { run, events }: Overview): Row[] {
  return [...events.entries()]
    .slice(-MOST_EVENTS)
    .reverse()
    .map(([index, { at, type, message }]) => {
      const time = Number.isNaN(Date.parse(at)) ? "" : new Date(at).toLocaleString();
      return leaf(idOf({ root, run }, `ai-spec event ${index}`), {
        label: plain(message || type),
        description: message ? plain(type) : undefined,
        icon: ["circle-small-filled"],
        tooltip: tooltip(plain(type) || "Event", firstLines(message, 12), time),
      });
    });
}
