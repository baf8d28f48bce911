// What a front end shows of a run, and where its tasks are.
import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { UserError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { isEnding, type RunState } from "./schemas.ts";

/** Every text is as the file has it, and empty where the file has none. */
export interface Overview {
  run: string;
  title: string;
  status: string;
  ended: boolean;
  role: string;
  gate?: { id: string; reason: string; action: string; resumeTo: string };
  /** Oldest first. */
  events: { at: string; type: string; message: string }[];
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function changeOf(state: RunState): string {
  return state.task?.change_id || state.anchor?.task?.change_id || "";
}

export function overviewOf(state: RunState): Overview {
  const { run_id: run, pending_gate: gate, gate_context: context } = state;
  const ended = isEnding(state.status);
  return {
    run,
    title: state.trigger?.raw_input || state.anchor?.task?.raw_goal || changeOf(state) || run,
    status: state.status || "unknown",
    ended,
    role: textOf(state.current_role),
    gate:
      gate && !ended
        ? {
            id: gate,
            reason: textOf(context?.blocked_reason),
            action: textOf(context?.required_user_action),
            resumeTo: textOf(context?.resume_to_role),
          }
        : undefined,
    events: (state.events ?? []).map(({ at, type, message }) => ({
      at: textOf(at),
      type: textOf(type),
      message: textOf(message),
    })),
  };
}

/** The change's tasks.md. A state may name any path, so only those inside the target count. */
export function tasksFileOf(target: string, state: RunState): string {
  const change = changeOf(state);
  const named = [state.artifacts, state.anchor?.artifacts].flatMap((artifacts) =>
    Array.isArray(artifacts)
      ? artifacts.filter((path) => path.endsWith("/tasks.md"))
      : textOf(artifacts?.tasks),
  );
  const places = [...named, change && `openspec/changes/${change}/tasks.md`]
    .map((path) => relative(target, resolve(target, path)))
    .filter((path) => path && path.split(sep)[0] !== ".." && !isAbsolute(path));
  const found = places.map((path) => resolve(target, path)).find((path) => existsSync(path));
  if (found) return found;
  const cause = places[0] ? `${oneLine(places[0])} does not exist` : "it names no tasks.md in this folder";
  throw new UserError(
    `Run ${state.run_id} has no OpenSpec tasks to take over: ${cause}. Let its analyst write them, or start a Stepwell run from its goal.`,
  );
}
