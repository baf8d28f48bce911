import type { Intake, Research } from "../intake.ts";
import { likeness } from "../keywords.ts";
import type { State, Unit } from "../state.ts";
import type { Outcomes, Step } from "../steps.ts";
import { oneLine } from "../text.ts";
import type { Turn } from "../turn.ts";
import { askRoleFailed, startRole } from "./consulting.ts";
import { wasOut } from "./outages.ts";
import { invalidate } from "./revalidation.ts";

const DAY_MS = 86_400_000;
/** Goals that share less of their words than this have moved. */
const SAME_GOAL = 0.6;

/** True while intake has to wait for research. It is worth its cost only on new ground, or when asked for. */
export function startResearch(turn: Turn, intake: Intake, small: boolean): boolean {
  const { scan, newStack, research: asked, goal } = intake;
  if (turn.state.researchFresh || asked === false) return false;
  const earlier = intake.earlier && intake.earlier.expiresAt > turn.at ? intake.earlier : undefined;
  // An empty repository is new ground, however short the request.
  const trivial = !asked && !newStack && small && (scan.files > 0 || !!intake.small);
  if (trivial || !(asked || newStack || scan.isNew || earlier)) return false;
  if (earlier && !asked && !newStack && likeness(goal, earlier.goal) >= SAME_GOAL) {
    turn.emit({ type: "research-recorded", research: earlier, reused: true, vanished: [] });
    return false;
  }
  startRole(turn, "researcher", { kind: "research", purpose: earlier ? "extend" : "new" });
  return true;
}

function citing(state: State, ids: string[]): Unit[] {
  return [...state.units.values()].filter((unit) =>
    unit.tasks.some((task) => task.research.some((id) => ids.includes(id))),
  );
}

/** Part of the preflight. Research is refreshed unasked, at most once for each time that the run is taken up. */
export function noticeExpiry(turn: Turn): boolean {
  const { research, researchFresh } = turn.state;
  if (!research || researchFresh || research.expiresAt > turn.at) return false;
  const ids = research.decisions.map(({ id }) => id);
  turn.emit({
    type: "research-expired",
    decisions: ids,
    units: citing(turn.state, ids).map((unit) => unit.id),
  });
  return true;
}

export function onResearched(turn: Turn, step: Step<"research">, { ending }: Outcomes["research"]): void {
  const { state, t } = turn;
  if (wasOut(turn, step.agent, ending)) return;
  if (ending.kind !== "result") return askRoleFailed(turn, "researcher", ending.message);
  const { expiresInDays, ...found } = ending.result;
  const inherited = step.purpose === "extend" ? state.intake?.earlier : undefined;
  const decisions = new Map(
    [...(inherited?.decisions ?? []), ...found.decisions].map((decision) => [decision.id, decision]),
  );
  const research: Research = {
    ...found,
    stack: found.stack || (inherited?.stack ?? ""),
    architecture: found.architecture || (inherited?.architecture ?? ""),
    pitfalls: [...new Set([...(inherited?.pitfalls ?? []), ...found.pitfalls])],
    decisions: [...decisions.values()],
    goal: state.intake?.goal ?? state.plan.goal,
    expiresAt: Math.round(turn.at + expiresInDays * DAY_MS),
  };
  const before = state.research?.decisions ?? [];
  const changed = before
    .filter(
      ({ id, summary }) => oneLine(decisions.get(id)?.summary ?? "", 20_000) !== oneLine(summary, 20_000),
    )
    .map(({ id }) => id);
  const vanished = changed.filter((id) => !decisions.has(id) && citing(state, [id]).length > 0);
  turn.emit({ type: "research-recorded", research, reused: false, vanished });
  for (const unit of citing(state, changed)) {
    const own = changed.filter((id) => unit.tasks.some((task) => task.research.includes(id)));
    invalidate(turn, unit, t`the research decision ${t.some(own)} changed`);
  }
}
