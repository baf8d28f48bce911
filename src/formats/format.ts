import type { Plan, PlanReading, Problem } from "../core/plan.ts";
import type { Document } from "./markdown.ts";

export interface ReadOptions {
  /** The title of a plan that states none. */
  name: string;
  independent: boolean;
}

/** The documents are one file, or a folder's `plan.md` followed by its phases. */
export interface Format {
  name: string;
  recognises(documents: readonly Document[]): boolean;
  /** `items` is needed only where the source's units of work are not the tasks. */
  read(
    documents: readonly Document[],
    options: ReadOptions,
  ): { plan: Plan; problems: Problem[]; items?: PlanReading["items"] };
}
