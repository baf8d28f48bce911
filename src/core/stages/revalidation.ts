import type { Unit } from "../state.ts";
import type { Turn } from "../turn.ts";

/** Finished work loses its evidence, and is checked and reviewed again. Unfinished work has all that still to come. */
export function invalidate(turn: Turn, unit: Unit, because: string): void {
  if (unit.need !== "accepted" && unit.need !== "review-landed") return;
  turn.interrupt(unit);
  turn.emit({ type: "invalidated", unit: unit.id, because });
  turn.need(unit, "revalidate");
}
