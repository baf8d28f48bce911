// What each action does to a run's state, and when it is refused.
import { UserError } from "../core/errors.ts";
import { followingRole } from "./roles.ts";
import { type Anchor, type Fields, isEnding, type RunState } from "./schemas.ts";

export const CHANGES = {
  handoff: { status: "running", event: "role-handoff" },
  "gate-blocked": { status: "waiting-approval", event: "gate-blocked" },
  approve: { status: "running", event: "gate-cleared" },
  pause: { status: "paused", event: "run-paused" },
  resume: { status: "running", event: "run-resumed" },
  complete: { status: "success", event: "run-completed" },
  fail: { status: "failed", event: "run-failed" },
  cancel: { status: "cancelled", event: "run-cancelled" },
} as const;
export type Change = keyof typeof CHANGES;

/** Where a change leaves the run. */
interface Position {
  status: string;
  role: string | null;
  gate: string | null;
}

export function refuseEnded({ run_id, status }: RunState): void {
  if (isEnding(status))
    throw new UserError(
      `Run ${run_id} has ended as ${status}. Begin a new run with “runtime-state bootstrap”.`,
    );
}

function refuseImpossible(state: RunState, change: Change, fields: Fields): void {
  const { run_id: run, pending_gate: pending } = state;
  refuseEnded(state);
  if (change === "handoff" && !fields.to_role) throw new UserError("A handoff needs --to-role.");
  const usual = CHANGES[change].status;
  if (fields.status && fields.status !== usual && (isEnding(usual) || isEnding(fields.status)))
    throw new UserError(
      `“${change}” cannot set the status ${fields.status}. A run ends with complete, fail or cancel, each with its own status.`,
    );
  if (change !== "approve") return;
  if (!pending) throw new UserError(`Run ${run} has no pending gate to approve. It is ${state.status}.`);
  if (fields.gate && fields.gate !== pending)
    throw new UserError(
      `The pending gate is ${pending}, not ${fields.gate}. Approve it with --gate ${pending}.`,
    );
}

function positionAfter(state: RunState, change: Change, fields: Fields, implementer: string): Position {
  const status = fields.status || CHANGES[change].status;
  if (change === "approve") {
    const named = fields.to_role || fields.resume_to_role || state.gate_context?.resume_to_role;
    return { status, role: named || fields.next_role || followingRole(state, implementer), gate: null };
  }
  const role = fields.to_role || state.current_role || null;
  if (isEnding(status)) return { status, role, gate: null };
  const opened = (change === "gate-blocked" && fields.gate) || fields.pending_gate;
  const gate = opened || (!fields.clear_pending_gate && state.pending_gate) || null;
  return { status: change === "gate-blocked" && !gate ? fields.status || "blocked" : status, role, gate };
}

function refuseSlippingPast(state: RunState, change: Change, fields: Fields, after: Position): void {
  const pending = state.pending_gate;
  if (!pending || fields.clear_pending_gate || ["approve", "fail", "cancel"].includes(change)) return;
  const stays = after.gate === pending && after.role === (state.current_role ?? null);
  if (stays && (change === "pause" || change === "gate-blocked") && after.status !== "running") return;
  throw new UserError(
    `Run ${state.run_id} waits at the gate ${pending}, which “${change}” would pass. ` +
      `Approve it with “runtime-state approve --gate ${pending}”, or drop it with --clear-pending-gate.`,
  );
}

export function gateContext(
  state: RunState,
  gate: string | null,
  fields: Fields,
  implementer: string,
): RunState["gate_context"] {
  if (!gate) return null;
  const known = gate === state.pending_gate ? state.gate_context : undefined;
  const resume = fields.resume_to_role || fields.next_role || known?.resume_to_role;
  return {
    ...known,
    gate_id: gate,
    blocked_by_role:
      fields.blocked_by_role || fields.from_role || known?.blocked_by_role || state.current_role,
    resume_to_role: resume || fields.to_role || followingRole(state, implementer),
    required_user_action: fields.required_user_action || known?.required_user_action || null,
    blocked_reason: fields.blocked_reason || known?.blocked_reason || null,
  };
}

/** As a state holds it: without the envelope of a file of its own. */
export function storedAnchor({ schema_version, run_id, ...anchor }: Anchor): Anchor {
  const empty = { task: null, stage: null, constraints: null, artifacts: null, expected_output: [] };
  return { kind: "task-anchor", ...empty, ...anchor };
}

function anchorAfter(state: RunState, fields: Fields, role: string | null): Anchor | null {
  const anchor = fields.task_anchor ? storedAnchor(fields.task_anchor) : state.anchor;
  if (!anchor) return null;
  const next_role = fields.next_role ?? anchor.stage?.next_role ?? null;
  return { ...anchor, stage: { ...anchor.stage, current_role: role, next_role } };
}

function usualMessage(state: RunState, change: Change, fields: Fields, { role, gate }: Position): string {
  return {
    handoff: `handoff from ${fields.from_role || state.current_role} to ${role}`,
    "gate-blocked": gate ? `waiting for ${gate} approval` : fields.blocked_reason || "run blocked",
    approve: `approval cleared for ${state.pending_gate}`,
    pause: "run paused",
    resume: `resumed run at ${role}`,
    complete: "run completed",
    fail: fields.error || "run failed",
    cancel: "run cancelled",
  }[change];
}

export function transition(
  state: RunState,
  change: Change,
  fields: Fields,
  { at, implementer }: { at: string; implementer: string },
): RunState {
  refuseImpossible(state, change, fields);
  const after = positionAfter(state, change, fields, implementer);
  refuseSlippingPast(state, change, fields, after);
  const { status, role, gate } = after;
  const anchor = anchorAfter(state, fields, role);
  const gate_context = gateContext({ ...state, anchor }, gate, fields, implementer);
  const message = fields.message || usualMessage(state, change, fields, after);
  const error = fields.error || (change === "fail" && message);
  const event = {
    at,
    type: fields.event_type || CHANGES[change].event,
    status,
    from_role: fields.from_role || state.current_role || null,
    to_role: role,
    pending_gate: gate,
    gate_context,
    message,
  };
  return {
    ...state,
    status,
    current_role: role,
    pending_input_update: change === "pause" && !!state.pending_input_update,
    pending_gate: gate,
    gate_context,
    ...(isEnding(status) && state.auto_fix && { auto_fix: { ...state.auto_fix, active: false } }),
    ...(error && { errors: [...(state.errors ?? []), error] }),
    anchor,
    events: [...(state.events ?? []), event],
    timestamps: { ...state.timestamps, updated_at: at, ...(isEnding(status) && { finished_at: at }) },
  };
}
