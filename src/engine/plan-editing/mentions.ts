// The ids that a line of a plan names.
import type { Entry, PlanMap } from "./map.ts";

export interface Mention {
  id: string;
  from: number;
  to: number;
  /** Absent if the plan has nothing of that id. */
  entry?: Entry;
}

const WORD = /[\p{L}\p{N}](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}])?/gu;
const PHASE_BEFORE = /(?:phases?|阶段|階段)\s*$/i;
const PHASE_AFTER = /^\s*\(\s*phase/i;

export function mentionsOn(map: PlanMap, file: string, line: number): Mention[] {
  const text = map.pages.get(file)?.texts[line - 1] ?? "";
  const field = map.fieldAt(file, line);
  const owner = map.ownerAt(file, line);
  return [...text.matchAll(WORD)].flatMap(({ 0: id, index: from }): Mention[] => {
    const to = from + id.length;
    const mention = (entry: Entry | undefined): Mention[] => [{ id, from, to, entry }];
    const isPhase =
      PHASE_BEFORE.test(text.slice(Math.max(0, from - 20), from)) ||
      PHASE_AFTER.test(text.slice(to, to + 20));
    if (!field) {
      const entry = isPhase ? map.find("phase", id) : inProse(map, owner, id, text);
      return entry ? mention(entry) : [];
    }
    if (from < field.from) return [];
    if (field.name === "covers") return mention(map.find("requirement", id));
    if (field.name !== "requires" && field.name !== "with") return [];
    const entry = map.find(isPhase || owner?.kind === "phase" ? "phase" : "task", id);
    // Words such as "none" and "checkpoint" are no ids.
    return entry || /\d/.test(id) ? mention(entry) : [];
  });
}

/** A number or a word is an id only where the reader took it for one, or on the line that gives it. */
function inProse(map: PlanMap, owner: Entry | undefined, id: string, text: string): Entry | undefined {
  const [task, requirement] = [map.find("task", id), map.find("requirement", id)];
  if (/\p{L}/u.test(id)) return /\d/.test(id) ? (task ?? requirement) : undefined;
  if (owner?.kind !== "task") return undefined;
  if (/requirement|需求/i.test(text) && !map.isOurs) return requirement;
  if (id.includes(".")) return task;
  return /depend|requires|after|依赖/i.test(text) && owner.task.requires.some((each) => each.id === id)
    ? task
    : undefined;
}
