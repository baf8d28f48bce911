// Tasks that conflicted over a file take turns at it. Otherwise the same task could lose every race.
import type { State, Unit } from "../state.ts";

export function contestedFiles(unit: Unit): string[] {
  return unit.work ? (unit.failures.findLast((failure) => failure.class === "conflict")?.files ?? []) : [];
}

/** Whether another unit's turn at one of these files comes first. Plan order breaks ties. */
export function yieldsOver(state: State, unit: Unit, files: string[]): boolean {
  if (files.length === 0) return false;
  const contends = contestedFiles(unit).length > 0;
  for (const other of state.schedule.claiming) {
    if (other === unit || other.gates.size > 0 || (contends && other.serial > unit.serial)) continue;
    if (contestedFiles(other).some((file) => files.includes(file))) return true;
  }
  return false;
}
