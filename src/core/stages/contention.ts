// Tasks that conflicted over a file take turns at it. Otherwise the same task could lose every race.
import { contestedFiles, type State, type Unit } from "../state.ts";

/** Whether another unit's turn at one of these files comes first. Plan order breaks ties. */
export function yieldsOver(state: State, unit: Unit, files: string[]): boolean {
  if (files.length === 0) return false;
  const contends = contestedFiles(unit).length > 0;
  for (const other of state.schedule.contending) {
    if (other === unit || other.gates.size > 0 || (contends && other.serial > unit.serial)) continue;
    if (contestedFiles(other).some((file) => files.includes(file))) return true;
  }
  return false;
}
