import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { TaskView } from "../core/views/types.ts";
import type { Position } from "./host.ts";
import type { Model } from "./protocol.ts";

export interface Page {
  model: Model;
  tasks: Map<string, TaskView>;
  position: Position;
  /** The ids of the tasks that the filter lets through. Undefined with no filter. */
  matches: Set<string> | undefined;
  move(change: Partial<Position>): void;
  /** Opens the pane on a task, on one of its steps, or on a step that belongs to no task. */
  choose(choice: Pick<Position, "task" | "step" | "transcript">): void;
  /** Brings a heading of the overview into sight, and focuses it. */
  goTo(id: string): void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export function usePage(): Page {
  return useContext(PageContext) as Page;
}
