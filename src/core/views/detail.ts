// What the run page shows besides the run's view.
import type { Span, State } from "../state.ts";
import { type Presence, runView } from "./run.ts";
import type { RunView } from "./types.ts";

export interface RunDetail {
  view: RunView;
  spans: Span[];
}

export function runDetail(state: State, presence: Presence): RunDetail {
  return { view: runView(state, presence), spans: [...state.spans] };
}
