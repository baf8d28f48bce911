// ai-spec-auto's run state, for the prompts and scripts that were written against it.
import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import { UserError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { newRunState } from "./bootstrap.ts";
import { type Overview, overviewOf, tasksFileOf } from "./overview.ts";
import { implementerOf } from "./roles.ts";
import {
  checked,
  type Fields,
  fieldsSchema,
  isEnding,
  type RunState,
  runPlanSchema,
  snakeCased,
} from "./schemas.ts";
import { Store } from "./store.ts";
import { CHANGES, type Change, refuseEnded, transition } from "./transitions.ts";

export { parseJson, readJson } from "./store.ts";
export type { Change, Overview, RunState };

/** What `--json` prints. */
export interface Result {
  status: "success";
  target: string;
  artifacts: { current_run: string | null; run_history: string | null };
  summary?: Record<string, unknown>;
  state: RunState;
}

const ACTION_KINDS: unknown[] = ["task-orchestrator-runtime-action", "task-orchestrator-runtime-event"];
const ALIASES = new Map([
  ["init", "bootstrap"],
  ["blocked", "gate-blocked"],
  ["paused", "pause"],
  ["completed", "complete"],
  ["failed", "fail"],
  ["cancelled", "cancel"],
]);

function fieldsOf(given: object): Fields {
  return checked(fieldsSchema, snakeCased(given), "The request");
}

function payloadOf(given: unknown): Record<string, unknown> {
  return snakeCased(checked(z.looseObject({}), given, "The payload"));
}

function resultOf(store: Store, state: RunState, isCurrent: boolean): Result {
  const history = store.historyPath(state.run_id);
  const artifacts = {
    current_run: isCurrent ? store.currentPath : null,
    run_history: existsSync(history) ? history : null,
  };
  return { status: "success", target: store.target, artifacts, state };
}

/** `payload` is a bootstrap payload or a bare run plan. `flags` are in either case, here and below. */
export async function bootstrap(target: string, payload: unknown, flags: object = {}): Promise<Result> {
  if (!statSync(target, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`The target ${target} is not a folder.`);
  const { kind, run_plan, task_anchor } = payloadOf(payload);
  const bare = kind === "run-plan";
  const plan = checked(
    runPlanSchema,
    bare ? payload : run_plan,
    bare ? "The run plan" : "The payload's run_plan",
  );
  const state = newRunState(plan, fieldsOf({ task_anchor, ...flags }), {
    at: new Date().toISOString(),
    implementer: await implementerOf(target),
    from: bare ? "run-plan" : "task-orchestrator bootstrap payload",
  });
  const store = new Store(target);
  return store.locked(async () => {
    const current = await store.current();
    if (current && !isEnding(current.status))
      throw new UserError(
        `Run ${current.run_id} is still ${current.status}. Finish it, or end it with “runtime-state cancel”, before you begin another.`,
      );
    if (current) await store.save(current, false);
    await store.setAside(state.run_id);
    return resultOf(store, await store.save(state, true, "bootstrap"), true);
  });
}

export async function change(target: string, action: Change, flags: object): Promise<Result> {
  const fields = fieldsOf(flags);
  return changeRun(target, fields.run_id, action, async () => fields);
}

/** `prepare` runs under the lock, and if it fails nothing has changed. */
async function changeRun(
  target: string,
  run: Fields["run_id"],
  action: Change,
  prepare: (state: RunState) => Promise<Fields>,
): Promise<Result> {
  const store = new Store(target);
  // Before the lock, which would make a .ai-spec folder where there is no run.
  await store.find(run);
  const implementer = await implementerOf(target);
  return store.locked(async () => {
    const { state, isCurrent } = await store.find(run);
    const fields = await prepare(state);
    const changed = transition(state, action, fields, { at: new Date().toISOString(), implementer });
    return resultOf(
      store,
      await store.save(changed, isCurrent, action === "resume" ? undefined : action),
      isCurrent,
    );
  });
}

/** The current run, unless another is named. */
export async function overview(target: string, run?: string): Promise<Overview> {
  return overviewOf((await new Store(target).find(run)).state);
}

export async function tasksFile(target: string, run: string): Promise<string> {
  return tasksFileOf(target, (await new Store(target).find(run)).state);
}

/** Ends a live run in favour of the Stepwell run that `begin` records, and returns that one's id. */
export async function handOver(target: string, run: string, begin: () => Promise<string>): Promise<string> {
  let successor = "";
  await changeRun(target, run, "cancel", async (state) => {
    refuseEnded(state);
    successor = await begin();
    return { message: `taken over by Stepwell run ${successor}` };
  });
  return successor;
}

export async function status(target: string, flags: object = {}): Promise<Result> {
  const store = new Store(target);
  const { state, isCurrent } = await store.find(fieldsOf(flags).run_id);
  const copied = [
    ...["run_id", "mode", "delivery_profile", "artifact_profile", "complexity", "status", "current_role"],
    ...[
      "pending_input_update",
      "pending_gate",
      "gate_context",
      "auto_fix",
      "checkpoint_count",
      "last_checkpoint",
    ],
  ];
  const summary = {
    ...Object.fromEntries(copied.map((name) => [name, state[name] ?? null])),
    flow_id: state.flow?.id ?? null,
    updated_at: state.timestamps?.updated_at ?? null,
    last_event: state.events?.at(-1) ?? null,
  };
  return { ...resultOf(store, state, isCurrent), summary };
}

function actionOf(payload: Record<string, unknown>): Change | "bootstrap" | "status" {
  if (payload.kind === "run-plan" || payload.kind === "task-orchestrator-bootstrap" || payload.run_plan)
    return "bootstrap";
  if (!ACTION_KINDS.includes(payload.kind))
    throw new UserError(
      `The payload's kind must be task-orchestrator-bootstrap or ${ACTION_KINDS[0]}, not ${oneLine(String(payload.kind), 60)}.`,
    );
  const named = String(payload.action ?? payload.event).toLowerCase();
  const actions = ["bootstrap", "status", ...(Object.keys(CHANGES) as Change[])] as const;
  const action = actions.find((each) => each === (ALIASES.get(named) ?? named));
  if (action) return action;
  throw new UserError(
    `The payload's action must be one of ${actions.join(", ")}, not ${oneLine(named, 60)}.`,
  );
}

/** Carries out a bootstrap payload or a runtime action. */
export async function apply(
  target: string,
  given: unknown,
  flags: object = {},
): Promise<{ action: string; result: Result }> {
  const payload = payloadOf(given);
  const action = actionOf(payload);
  const fields = { ...payload, ...snakeCased(flags) };
  if (action === "status") return { action, result: await status(target, fields) };
  const result = await (action === "bootstrap"
    ? bootstrap(target, given, flags)
    : change(target, action, fields));
  await new Store(target).forgetLastRound();
  return { action, result };
}
