import type { Plan, Problem } from "../core/plan.ts";
import type { Document } from "./markdown.ts";

export interface ReadOptions {
  /** The title of a plan that states none. */
  name: string;
  independent: boolean;
  /** Of the first source, with forward slashes. It helps to recognise the format. */
  path?: string;
  /** The text of neighbouring documents, by their paths from the plan's folder. */
  beside?: ReadonlyMap<string, string>;
  /** Which of a Task Master file's lists to read. */
  tag?: string;
  /** The one that Task Master itself has selected. */
  currentTag?: string;
}

/** The documents are one file, or a folder's `plan.md` followed by its phases. */
export interface Format {
  name: string;
  recognises(documents: readonly Document[]): boolean;
  read(documents: readonly Document[], options: ReadOptions): { plan: Plan; problems: Problem[] };
}
