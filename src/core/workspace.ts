// Grades what the preflight saw. Only HIGH findings stop the work.
import { declaredOverlap, matchesDeclared } from "./inspection/paths.ts";
import { declaredFiles, isSettled, type State } from "./state.ts";
import type { WorkspaceFinding } from "./steps.ts";
import { fromTop } from "./subfolder.ts";
import { count, some } from "./text.ts";

export interface WorkspaceFacts {
  uncommitted: string[];
  stashes: number;
  unpushed: number;
  /** Set when the base branch has moved. */
  base?: { commit: string; changed: string[]; conflicts: string[] };
}

function filesStillToTouch(state: State): string[] {
  const declared = [...state.units.values()].filter((unit) => !isSettled(unit)).flatMap(declaredFiles);
  return [...new Set(declared)].map((path) => fromTop(state.settings, path));
}

/** Plain paths are looked up, so that a plan of 10,000 files is not compared pair by pair. */
function touching(
  declared: string[],
  paths: string[],
  overlaps: (declared: string, path: string) => boolean,
): string[] {
  const isPlain = (path: string): boolean => /^[^*?[{]*\.\w+$/.test(path);
  const exact = new Set(declared);
  const broad = declared.filter((entry) => !isPlain(entry));
  return paths.filter(
    (path) => exact.has(path) || (isPlain(path) ? broad : declared).some((entry) => overlaps(entry, path)),
  );
}

export function gradeWorkspace(
  state: State,
  others: State[],
  { uncommitted, stashes, unpushed, base }: WorkspaceFacts,
): WorkspaceFinding[] {
  const planned = filesStillToTouch(state);
  const findings: WorkspaceFinding[] = [];
  const note = (grade: "LOW" | "MED", text: string): number => findings.push({ key: text, grade, text });
  // The second way round finds a changed submodule that holds a planned file.
  const dirty = touching(
    planned,
    uncommitted,
    (entry, path) => matchesDeclared(entry, path) || entry.startsWith(`${path}/`),
  );
  if (dirty.length > 0) {
    const text = `You have uncommitted changes to files that the plan touches: ${some(dirty)}. The agents will not see them.`;
    const steps = "Stash or discard the changes, then resume. Or commit them and start a new run.";
    findings.push({ key: `uncommitted:${dirty.join("\n")}`, grade: "HIGH", text, steps, uncommitted: dirty });
  }
  if (base && base.conflicts.length > 0) {
    const text = `${state.base.branch} has moved, and now conflicts with this run in ${some(base.conflicts)}.`;
    const steps = `Check out ${state.branch}, merge ${state.base.branch} into it, switch back, then resume and accept the commits.`;
    findings.push({ key: `base:${base.conflicts.join("\n")}`, grade: "HIGH", text, steps });
  } else if (base) {
    const near = touching(planned, base.changed, matchesDeclared);
    note(
      near.length > 0 ? "MED" : "LOW",
      `${state.base.branch} has moved without conflict${near.length > 0 ? `, but changed ${some(near)}` : ""}.`,
    );
  }
  for (const other of others.filter((each) => !each.ended && each.approvedAt !== undefined)) {
    const shared = touching(planned, filesStillToTouch(other), declaredOverlap);
    if (shared.length === 0) continue;
    const text = `Run ${other.run} is unfinished, and is to change the same files: ${some(shared)}.`;
    findings.push({
      key: `run:${other.run}`,
      grade: "HIGH",
      text,
      steps: `Let run ${other.run} finish, or cancel it, then resume this one.`,
    });
  }
  if (uncommitted.length > dirty.length)
    note(
      "LOW",
      `${count(uncommitted.length - dirty.length, "uncommitted file")} will not be part of the run.`,
    );
  if (stashes > 0) note("LOW", `The repository has ${count(stashes, "stash", "stashes")}.`);
  if (unpushed > 0) note("MED", `Your branch has ${count(unpushed, "unpushed commit")}.`);
  return findings;
}

/** Follows a run that is stacked on other runs' branches down to a branch of the user's own. */
export function examineStack(
  state: State,
  others: State[],
  branches: Map<string, string>,
): { unhealthy?: string; warnings: WorkspaceFinding[] } {
  const warnings: WorkspaceFinding[] = [];
  const warn = (text: string): number => warnings.push({ key: text, grade: "MED", text });
  const seen = new Set<State>();
  for (let above = state; !seen.has(above); ) {
    seen.add(above);
    const { branch, commit } = above.base;
    const below = others.find((each) => each.branch === branch);
    if (!below) {
      if (branch.startsWith("stepwell/"))
        warn(`${branch}, which this run is stacked on, belongs to no known run.`);
      break;
    }
    const outcome = below.ended?.outcome;
    const critical = [...below.units.values()].some(
      (unit) => unit.commits.length > 0 && unit.openFindings.length > 0,
    );
    const trouble =
      (!branches.has(branch) &&
        `is gone. Bring it back with “git branch ${branch} refs/stepwell/${below.run}/tip”`) ||
      (outcome === "failed" && `has failed. Resume run ${below.run} and finish it`) ||
      (outcome === "cancelled" && "was cancelled. Start again from another base") ||
      (critical && `has an open critical finding. Let run ${below.run} settle it`);
    if (trouble) return { unhealthy: `${branch}, which this run is stacked on, ${trouble}.`, warnings };
    if (branches.get(branch) !== commit)
      warn(`${branch} has moved on since run ${above.run} was stacked on it.`);
    above = below;
  }
  return { warnings };
}
