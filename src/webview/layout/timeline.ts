import type { StepView } from "../../core/views/detail.ts";
import { activityOf } from "../words.ts";

/** A pause is drawn short if it is longer than this, and than a twentieth of the time worked. */
const PAUSE_MS = 30_000;
/** The share of the time worked that a pause is drawn as, and that all of them are. */
const PAUSE_SHARE = { each: 0.02, all: 0.2 };

/** Places are shares of the timeline's width. */
export interface Bar {
  id: string;
  x: number;
  width: number;
  step: StepView;
}

export interface Lane {
  /** An agent's slot, or what the lane holds instead. */
  name: number | "checks" | "other";
  /** More than one where steps overlap, as when one waits for its turn. */
  rows: Bar[][];
}

export interface TimelineLayout {
  lanes: Lane[];
  /** Stretches in which nothing ran, such as a night at a gate. */
  pauses: { x: number; width: number; ms: number }[];
  timeAt(x: number): number;
}

interface Stretch {
  since: number;
  until: number;
  /** Where it begins, in milliseconds as drawn. */
  offset: number;
}

function laneOf(step: StepView): Lane["name"] {
  if (activityOf(step) === "checking") return "checks";
  return step.slot || "other";
}

function merged(times: Stretch[], within: number): Stretch[] {
  const stretches: Stretch[] = [];
  for (const time of times) {
    const last = stretches.at(-1);
    if (last && time.since - last.until <= within) last.until = Math.max(last.until, time.until);
    else stretches.push({ ...time });
  }
  return stretches;
}

const total = (stretches: Stretch[]): number =>
  stretches.reduce((sum, each) => sum + each.until - each.since, 0);

export function layOutTimeline(steps: StepView[], now: number): TimelineLayout {
  const timed = steps
    .map((step) => ({ step, since: step.since, until: Math.max(step.since, step.until ?? now), offset: 0 }))
    .sort((one, other) => one.since - other.since);
  const stretches = merged(timed, Math.max(PAUSE_MS, total(merged(timed, 0)) / 20));
  const worked = Math.max(1, total(stretches));
  const pause = worked * Math.min(PAUSE_SHARE.each, PAUSE_SHARE.all / stretches.length);
  const length = worked + pause * Math.max(0, stretches.length - 1);
  const pauses: TimelineLayout["pauses"] = [];
  for (const [index, stretch] of stretches.entries()) {
    const before = stretches[index - 1];
    if (!before) continue;
    const end = before.offset + before.until - before.since;
    pauses.push({ x: end / length, width: pause / length, ms: stretch.since - before.until });
    stretch.offset = end + pause;
  }

  const lanes = new Map<Lane["name"], { bars: Bar[]; until: number }[]>();
  for (const { step, since, until } of timed) {
    const stretch = stretches.findLast((each) => each.since <= since) as Stretch;
    const bar = {
      id: step.id,
      x: (stretch.offset + since - stretch.since) / length,
      width: (until - since) / length,
      step,
    };
    const rows = lanes.get(laneOf(step)) ?? [];
    const free = rows.find((row) => row.until <= since);
    if (free) Object.assign(free, { until }).bars.push(bar);
    else lanes.set(laneOf(step), [...rows, { bars: [bar], until }]);
  }
  const order = (name: Lane["name"]): number => (name === "checks" ? 1e6 : name === "other" ? 2e6 : name);
  return {
    lanes: [...lanes]
      .map(([name, rows]) => ({ name, rows: rows.map(({ bars }) => bars) }))
      .sort((one, other) => order(one.name) - order(other.name)),
    pauses,
    timeAt(x) {
      const stretch = stretches.findLast(({ offset }) => offset <= x * length);
      return stretch ? Math.min(stretch.until, stretch.since + x * length - stretch.offset) : now;
    },
  };
}
