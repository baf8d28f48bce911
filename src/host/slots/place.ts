// Where a slot is, and what is noted about it between uses.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readJson, replaceJson } from "../files.ts";
import type { SetupOutput } from "./outputs.ts";

export interface SlotRecord {
  /** Whose edits are in the folder, and so must be saved before it is reset. */
  holder?: { ref: string; base: string };
  /** Tells the folder from a later one of the same name. */
  identity?: string;
  setup?: SetupOutput & {
    key: string;
    /** Absent when set-up has to run again, though its output may stay. */
    commit?: string;

    /** The git config as set-up left it: husky, for one, sets the path of its hooks there. */
    config: string;
    teardown: string[];
    /** Of the project that it was for. Projects of one repository share its slots. */
    subfolder?: string;
  };
}

export interface SlotPlace {
  name: string;
  number: number;
  folder: string;
  /** Beside the checkout, out of the reach of `git clean`. */
  state: string;
  /** Names the process at work in the slot. */
  processFile: string;
  /** Outside the pool, so that deleting the pool lets no second step in. */
  lease: string;
}

export function recordOf(place: SlotPlace): SlotRecord {
  return readJson(join(place.state, "slot.json")) ?? {};
}

export function saveRecord(place: SlotPlace, record: SlotRecord): void {
  mkdirSync(place.state, { recursive: true });
  replaceJson(join(place.state, "slot.json"), record);
}
