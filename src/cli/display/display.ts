import type { Entry } from "../../core/views/types.ts";
import { print, printJson } from "../output.ts";
import { entryLines } from "../render/entry.ts";

/** Shows a run while it is driven. */
export interface Display {
  /** Something changed. `entries` is empty when it left no history. */
  show(entries: readonly Entry[]): void;
  close(): Promise<void>;
}

export const plainDisplay: Display = {
  show: (entries) => print(entries.flatMap(entryLines)),
  close: async () => {},
};

export const jsonDisplay: Display = {
  show: (entries) => entries.forEach(printJson),
  close: async () => {},
};
