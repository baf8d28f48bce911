// From what a reader found to a plan: the same rules for every imported format.
import { newTask, type Phase, type Plan, type PlanReading, type Requirement } from "../../core/plan.ts";
import { oneLine } from "../../core/text.ts";
import type { ReadOptions } from "../format.ts";
import { PLAN_LIMITS, Refusal, tooMuchContext } from "../limits.ts";
import { paragraphs } from "../markdown.ts";
import { byPerson, isTestingByHand } from "./by-person.ts";
import { type Draft, giveIds, type Item, isWork, itemsOf, warning } from "./draft.ts";
import { link, type Step } from "./links.ts";
import { addOrder, inOrder } from "./order.ts";
import { joinSmallSteps, joinTests } from "./units.ts";

/** What an item takes from its phase and its parents. */
interface Inherited extends Pick<Item, "after" | "leftOut" | "optional" | "testsFirst" | "rank"> {
  phase: number;
  context: string;
  byHand: boolean;
}

const LAST_PART = "This is the last part of it, so also do whatever of it the other parts leave undone.";

export function assemble(format: string, draft: Draft, options: ReadOptions): PlanReading {
  giveIds(draft);
  const phases = draft.groups.map(
    ({ id, title, text, file, line }, index): Phase => ({
      id: id ?? index + 1,
      title,
      text,
      requires: [],
      ...(file !== undefined && { file }),
      line,
    }),
  );
  const all = stepsOf(draft, phases);
  link(all, draft);
  const steps = all.filter((step) => !step.leftOut);
  const sequence = joinTests(inOrder(steps), phases);
  const kept = new Set(steps.map(({ task }) => task.phase));
  const used = phases.filter(({ id }) => kept.has(id));
  if (!options.independent) joinSmallSteps(sequence);
  addOrder(sequence, used, options.independent);

  const { title, goal, carried, problems } = draft;
  const requirements = traced(steps, draft.stated);
  const plan: Plan = {
    format,
    title,
    goal,
    requirements,
    phases: used,
    tasks: steps.map(({ task }) => task),
  };
  const items = itemsOf(draft)
    .filter((item) => item.children.length === 0)
    .map(({ id, title, done }) => ({ id, title, done }));
  return { plan: carried ? { ...plan, carried } : plan, items, problems };
}

function stepsOf({ groups, problems }: Draft, phases: readonly Phase[]): Step[] {
  const steps: Step[] = [];
  let repeated = 0;
  const visit = (item: Item, above: Inherited): void => {
    const { id, title, done, file, line } = item;
    const own: Inherited = {
      ...above,
      after: above.after.length > 0 ? [...above.after, ...item.after] : item.after,
      leftOut: above.leftOut ?? (done ? undefined : item.leftOut),
      optional: above.optional || item.optional,
      testsFirst: above.testsFirst || item.testsFirst,
      rank: item.rank ?? above.rank,
    };
    if (own.leftOut && !above.leftOut)
      problems.push(warning(item, `"${oneLine(title, 60)}" ${own.leftOut}, so it will not run.`));
    repeated += above.context.length + above.after.length;
    if (repeated > PLAN_LIMITS.context) throw new Refusal(tooMuchContext, { file, line });
    const start = steps.length;
    if (isWork(item)) {
      const task = newTask({
        id,
        title,
        phase: above.phase,
        spec: paragraphs([item.text, above.context]),
        optional: !!own.optional,
        done,
        ...item.fields,
        ...(file !== undefined && { file }),
        line,
      });
      const person = byPerson(title, above.byHand);
      if (person) Object.assign(task, { byPerson: person, size: "M", files: [] });
      steps.push({
        task,
        item,
        references: own.after,
        after: new Map(),
        exact: !!item.exact,
        together: item.together,
        rank: own.rank ?? 0,
        testsFirst: !!own.testsFirst,
        leftOut: done ? undefined : own.leftOut,
      });
    }
    if (item.children.length === 0) return;
    own.context = paragraphs([above.context, `Part of: ${[id, title].filter(Boolean).join(" ")}`, item.text]);
    own.byHand ||= isTestingByHand(title);
    for (const child of item.children) visit(child, own);

    const below = steps.slice(start);
    const open = below.filter(({ task, leftOut }) => !task.done && !task.optional && !leftOut);
    const last = below.findLast(({ task, leftOut }) => !task.optional && !task.byPerson && !leftOut);
    if (
      last &&
      item.text &&
      !item.ownWork &&
      (id || item.marks.length > 0) &&
      !last.task.spec.endsWith(LAST_PART)
    )
      last.task.spec = paragraphs([last.task.spec, LAST_PART]);
    if (done && open.length > 0) {
      const message =
        "This item is marked as done, but some under it are not, and those will run. Mark them if they are done.";
      problems.push(warning(item, message));
    }
  };
  groups.forEach(({ title, items, testsFirst }, index) => {
    const phase = (phases[index] as Phase).id;
    for (const item of items)
      visit(item, { phase, context: "", after: [], byHand: isTestingByHand(title), testsFirst });
  });
  return steps;
}

/** The audit can trace a requirement only to a task that this run must land. */
function traced(steps: readonly Step[], stated: Draft["stated"]): Requirement[] {
  const cited = new Set<string>();
  for (const { task, item } of steps) {
    if (!stated || task.done || task.optional || task.byPerson) continue;
    task.covers = [...new Set(item.cites)].filter((id) => stated.has(id));
    for (const id of task.covers) cited.add(id);
  }
  return [...(stated ?? [])]
    .filter(([id]) => cited.has(id))
    .map(([id, text]) => ({ id, priority: "must", text }));
}
