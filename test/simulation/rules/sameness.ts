// Compares two states, or two indexes, and names the first place at which they differ.
import type { PhaseState, State, Unit } from "../../../src/core/state.ts";

const LINKS = new Set(["schedule", "dependants", "dependencies", "waiting", "toReview", "unitOfTask"]);

/** All of the state but its index. As in JSON, a field that is undefined is the same as none. */
export function difference(one: unknown, other: unknown): string | undefined {
  if (one === other) return undefined;
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return `: ${one} and ${other}`;
  if (one instanceof Map || one instanceof Set) return difference([...one], [...other]);
  if (Array.isArray(one)) {
    for (let index = 0; index < Math.max(one.length, other.length); index++) {
      const found = difference(one[index], other[index]);
      if (found) return `.${index}${found}`;
    }
    return undefined;
  }
  for (const key in one) {
    if (LINKS.has(key) || (key === "units" && "waiting" in one) || (key === "phases" && "serial" in one))
      continue;
    const found = difference(one[key], other[key]);
    if (found) return `.${key}${found}`;
  }
  for (const key in other) if (other[key] !== undefined && !(key in one)) return `.${key}: only in one`;
  return undefined;
}

/** The order of a set is one of arrival, which a rebuild cannot know. */
function sameMembers(
  one: Iterable<Unit | PhaseState> = [],
  other: Iterable<Unit | PhaseState> = [],
): boolean {
  const idOf = (item: Unit | PhaseState): number => ("serial" in item ? item.serial : item.phase.id);
  const [these, those] = [[...one], [...other]];
  return (
    these.length === those.length && these.every((item) => those.some((each) => idOf(each) === idOf(item)))
  );
}

export function indexDifference(one: State, other: State): string | undefined {
  const { open, idle, claims: _, ...sets } = one.schedule;
  if (open !== other.schedule.open) return "open";
  for (const name in sets) if (!sameMembers(sets[name], other.schedule[name])) return name;
  for (const need of [...idle.keys(), ...other.schedule.idle.keys()])
    if (!sameMembers(idle.get(need), other.schedule.idle.get(need))) return need;
  for (const { id, blockers, reviewBlockers, rank } of one.units.values()) {
    const twin = other.units.get(id);
    if (blockers !== twin?.blockers || reviewBlockers !== twin.reviewBlockers || rank !== twin.rank)
      return id;
  }
  for (const [id, phase] of one.phases) {
    const twin = other.phases.get(id);
    if (
      phase.open !== twin?.open ||
      phase.active !== twin.active ||
      !sameMembers(phase.toReview, twin.toReview)
    )
      return `phase ${id}`;
  }
  return undefined;
}
