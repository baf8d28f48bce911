import type { Claims, Hold } from "./claims.ts";
import { Heap } from "./heap.ts";

export interface Ranked {
  rank: number;
  serial: number;
  tasks: { files: string[] }[];
}

/** The longest remaining path goes first; then plan order. */
function goesBefore(one: Ranked, other: Ranked): boolean {
  return one.rank === other.rank ? one.serial < other.serial : one.rank > other.rank;
}

interface Lane<Unit> {
  key: string;
  hold?: Hold;
  units: Heap<Unit>;
}

/**
 * Units that wait only for a job, or for their files. Thousands may wait for one file, so a unit that is found
 * held moves to that hold's lane, and a lane is passed over as a whole. Lanes change the cost, never the answer.
 */
export class ReadyQueue<Unit extends Ranked> {
  private readonly lanes = new Map<string, Lane<Unit>>();
  private readonly laneOf = new Map<Unit, Lane<Unit>>();

  [Symbol.iterator](): Iterator<Unit> {
    return this.laneOf.keys();
  }

  has(unit: Unit): boolean {
    return this.laneOf.has(unit);
  }

  add(unit: Unit, hold?: Hold): void {
    const key = hold ? `${hold.kind} ${hold.file}` : "";
    const lane = this.lanes.get(key) ?? { key, hold, units: new Heap<Unit>(goesBefore) };
    this.lanes.set(key, lane);
    this.laneOf.set(unit, lane);
    lane.units.add(unit);
  }

  delete(unit: Unit): void {
    const { key, units } = this.laneOf.get(unit) as Lane<Unit>;
    this.laneOf.delete(unit);
    units.delete(unit);
    if (!units.first) this.lanes.delete(key);
  }

  /** Held or not. */
  first(): Unit | undefined {
    return best(Array.from(this.lanes.values(), ({ units }) => units.first));
  }

  /** The first whose files are all free. */
  firstFree(claims: Claims): Unit | undefined {
    const open = [...this.lanes.values()].filter(({ hold }) => !hold || !claims.stands(hold));
    for (;;) {
      const unit = best(open.map(({ units }) => units.first));
      const hold = unit && holdOn(unit, claims);
      if (!unit || !hold) return unit;
      this.delete(unit);
      this.add(unit, hold);
    }
  }
}

function holdOn(unit: Ranked, claims: Claims): Hold | undefined {
  for (const file of unit.tasks.flatMap((task) => task.files)) {
    const hold = claims.holdOn(file);
    if (hold) return hold;
  }
  return undefined;
}

export function best<Unit extends Ranked>(units: Iterable<Unit | undefined>): Unit | undefined {
  let found: Unit | undefined;
  for (const unit of units) if (unit && (!found || goesBefore(unit, found))) found = unit;
  return found;
}
