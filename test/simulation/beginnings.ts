// Every way in which a run begins: a plan of our own or an imported one, a request, a quick task.
import type { RunCreated } from "../../src/core/events.ts";
import type { Opening, Research } from "../../src/core/intake.ts";
import { type Carried, isImported, type Plan } from "../../src/core/plan.ts";
import type { Settings } from "../../src/core/settings.ts";
import { emptyPlan, quickPlan } from "../../src/core/stages/intake.ts";
import { randomPlan, randomSettings } from "./plans.ts";
import type { Random } from "./random.ts";

interface Beginning {
  plan: Plan;
  settings: Settings;
  fields: Partial<RunCreated>;
  /** What is in the plan's file, or what the planner will come up with. */
  planned: Plan;
}

function randomResearch(random: Random, goal: string): Research {
  return {
    ...{
      summary: "Found earlier.",
      recommendation: "",
      stack: "",
      architecture: "",
      pitfalls: [],
      sources: [],
    },
    ...{ goal, decisions: [{ id: "a", summary: "This" }], expiresAt: random.pick([0, 60_000, 1e10]) },
  };
}

function randomOpening(random: Random, goal: string): Opening {
  const none = { stack: [], conventions: [], setup: [], checks: [], commits: [], branches: [], stashes: [] };
  const unfinished = random.some(["other: Something else."], 0.3);
  const given = random.pick(["", goal, goal]);
  return {
    goal: given,
    scan: { ...none, unfinished, files: random.pick([0, 3]), isNew: random.chance(0.6), uncommitted: "" },
    prd: random.chance(0.1) ? "prd.md" : undefined,
    research: random.pick([undefined, undefined, undefined, true, false]),
    earlier: random.chance(0.4)
      ? randomResearch(random, random.pick([given || "None.", "Another goal."]))
      : undefined,
  };
}

function randomCarried(random: Random, { tasks }: Plan): Carried {
  const ids = (done: boolean): string[] =>
    tasks.filter((task) => task.done === done && !task.byPerson).map(({ id }) => id);
  const { summary, decisions, sources, expiresAt } = randomResearch(random, "");
  return {
    decisions: random.some([{ summary: "Chose a database", task: "t1" }], 0.5),
    research: random.pick([
      undefined,
      { summary, decisions, sources },
      { summary, decisions, sources, expiresAt },
    ]),
    commits: [],
    blocked: random.some(ids(false), 0.2).map((task) => ({ task, question: "Which colour?" })),
    unreviewed: random.some(ids(true), 0.8),
  };
}

export function randomBeginning(random: Random, chinese: boolean): Beginning {
  const plan = randomPlan(random);
  const settings = randomSettings(random);
  const fields: Partial<RunCreated> = { foreignAgents: random.chance(0.3) };
  if (chinese) plan.title = "计划";
  const goal = chinese ? "把它做出来。" : "Build it.";
  const unwritten = { ...fields, source: { path: "plan.md", digest: "" } };
  if (random.chance(0.03))
    return { plan: quickPlan(goal), settings, fields: unwritten, planned: quickPlan(goal) };
  if (isImported(plan)) {
    const marked = random.pick([["plan.md"], []]);
    fields.imported = { format: plan.format, path: "plan.md", tracked: marked, untracked: [] };
    if (random.chance(0.4)) {
      plan.carried = randomCarried(random, plan);
      if (plan.carried.research) for (const task of random.some(plan.tasks, 0.7)) task.research = ["a"];
    }
    settings.optimize = random.chance(0.2);
  } else if (random.chance(0.35)) {
    const opening = randomOpening(random, goal);
    settings.preapproved = random.chance(0.25);
    return { plan: emptyPlan(opening.goal), settings, fields: { ...unwritten, opening }, planned: plan };
  }
  if (random.chance(0.08)) settings.only = [random.pick(["phase 1", "t1", random.pick(plan.tasks).id])];
  return { plan, settings, fields, planned: plan };
}
