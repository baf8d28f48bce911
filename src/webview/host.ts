import type { FromPage } from "./protocol.ts";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
};

export type Tab = "overview" | "graph" | "timeline" | "requirements" | "usage";

/** Where the user is on the page. */
export interface Position {
  tab: Tab;
  filter: string;
  task?: string;
  /** The step whose log is shown. Without it, that is the task's latest agent's. */
  step?: string;
  transcript?: boolean;
}

/** Outlives hiding the page, and reloading the window. */
interface Saved {
  target?: { root: string; run: string };
  position?: Position;
}

const editor = acquireVsCodeApi();

export function send(message: FromPage): void {
  editor.postMessage(message);
}

export function saved(): Saved {
  return editor.getState() ?? {};
}

export function save(part: Saved): void {
  editor.setState({ ...saved(), ...part });
}
