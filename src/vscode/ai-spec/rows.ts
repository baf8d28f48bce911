import { t } from "@vscode/l10n";
import type { Overview } from "../../compat/runtime-state.ts";
import { firstLines } from "../../core/text.ts";
import { plain } from "../plain.ts";
import { idOf } from "../target.ts";
import { FAILED, GATE, type Icon, type Row, RUN_ICONS } from "../tree/look.ts";
import { tooltip } from "../tree/tooltips.ts";
import { facts } from "../words.ts";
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
    {
      id: idOf({ root: folder, run: overview.run, gate: gate.id }, "ai-spec"),
      look: {
        label: plain(question),
        description: "ai-spec-auto",
        icon: GATE,
        state: t`question`,
        context: "ai-spec gate",
        click: ["stepwell.approveAiSpec"],
      },
      tooltip: () => tooltip(question, firstLines(gateDetail(gate), 12)),
    },
  ];
}

/** `place` names the folder, where the window has several. */
export function aiSpecRow(run: AiSpecRun, place?: string): Row {
  const described = (...parts: string[]): string => plain(facts(...parts, place));
  if ("damage" in run)
    return {
      id: idOf({ root: run.folder, run: "" }, "ai-spec"),
      look: {
        label: "ai-spec-auto",
        // The file's name would push the reason out of sight. The tooltip has both.
        description: described(run.damage.replace(/^\S+\.json is /, "")),
        icon: FAILED,
        state: t`cannot be read`,
        click: ["stepwell.openAiSpecState"],
      },
      tooltip: () => tooltip(t`The ai-spec-auto run cannot be read`, run.damage, t`Click to open its state.`),
    };
  const { run: id, title, status, role, ended, events } = run.overview;
  const children = [...roleRows(run.folder, run.overview), ...eventRows(run.folder, run.overview)];
  return {
    id: idOf({ root: run.folder, run: id }, "ai-spec"),
    look: {
      label: plain(title),
      description: described(status, "ai-spec-auto"),
      icon: ICONS.get(status) ?? ["circle-large-outline"],
      context: `ai-spec ${ended ? "ended" : "live"}`,
      expanded: children.length > 0 ? !ended : undefined,
    },
    tooltip: () =>
      tooltip(
        title,
        t`ai-spec-auto run ${id}`,
        described(status, role),
        events.length > MOST_EVENTS && t`The latest ${MOST_EVENTS} of ${events.length} events are listed.`,
      ),
    children: () => children,
  };
}

/** A row of its own, because a sidebar has no room for it beside the title and the status. */
function roleRows(root: string, { run, role, ended }: Overview): Row[] {
  if (!role || ended) return [];
  return [
    {
      id: idOf({ root, run }, "ai-spec role"),
      look: { label: plain(role), description: t`current role`, icon: ["account"] },
      tooltip: () => tooltip(role, t`The role whose turn it is.`),
    },
  ];
}

/** Newest first, so that what just happened stands next to the status. */
function eventRows(root: string, { run, events }: Overview): Row[] {
  return [...events.entries()]
    .slice(-MOST_EVENTS)
    .reverse()
    .map(([index, { at, type, message }]) => ({
      id: idOf({ root, run }, `ai-spec event ${index}`),
      look: {
        label: plain(message || type),
        description: message ? plain(type) : undefined,
        icon: ["circle-small-filled"],
      },
      tooltip: () =>
        tooltip(
          plain(type) || t`Event`,
          firstLines(message, 12),
          !Number.isNaN(Date.parse(at)) && new Date(at).toLocaleString(),
        ),
    }));
}
