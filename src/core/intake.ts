import type { GateOption } from "./gates.ts";
import type { Plan, Requirement } from "./plan.ts";
import type { ResultOf } from "./results.ts";

/** What a look at the repository finds, with no model. What is unavailable is left empty. */
export interface Scan {
  /** Languages, frameworks and tools, by name. */
  stack: string[];
  /** Tracked files. */
  files: number;
  /** It holds no source code yet. */
  isNew: boolean;
  conventions: string[];
  setup: string[];
  checks: string[];
  /** `git diff --stat` against HEAD; beyond 20 lines, only its total. */
  uncommitted: string;
  /** The last five subjects. */
  commits: string[];
  /** Work branches that are not merged. */
  branches: string[];
  stashes: string[];
  /** Runs whose intake was never finished, each as "id: goal". */
  unfinished: string[];
}

export interface Question {
  question: string;
  why: string;
  options: GateOption[];
  recommended?: string;
  /** The recommendation comes from the scan, and only the user can confirm it. */
  suggested?: boolean;
  reason?: string;
}

export type Research = Omit<ResultOf<"researcher">, "expiresInDays"> & { goal: string; expiresAt: number };

/** How a run that began with a request, not a plan, was set going. */
export interface Opening {
  /** The user's own words. Empty until they have given any. */
  goal: string;
  /** The name of the PRD's text among the run's convention files. */
  prd?: string;
  scan: Scan;
  research?: boolean;
  /** The latest unexpired research of another run. */
  earlier?: Research;
}

export interface Intake extends Opening {
  stage: "analysis" | "questions" | "research" | "done";
  title?: string;
  requirements: Requirement[];
  confirmed: boolean;
  correction?: string;
  rounds: number;
  /** Of all rounds. Those from `roundStart` on are the current one's. */
  questions: (Question & { answer?: string; byDefault?: boolean })[];
  roundStart: number;
  /** The user asked for the recommendations from here on. */
  delegated: boolean;
  small?: boolean;
  newStack: boolean;
}

/** A planner's plan, as code judged it. */
export interface Draft {
  text: string;
  plan?: Plan;

  /** These keep the plan from being offered. */
  errors: string[];
  /** Ids of requirements that it had to cover, and does not. So do these, until the user lets them go. */
  dropped: string[];
  warnings: string[];
}
