// A new run's state, from the orchestrator's run plan.
import { randomBytes } from "node:crypto";
import { UserError } from "../core/errors.ts";
import { MAIN_FLOW } from "./roles.ts";
import { type Fields, isEnding, type RunPlan, type RunState } from "./schemas.ts";
import { gateContext, storedAnchor } from "./transitions.ts";

const MAIN_GATES = ["before-implementation", "before-guardian", "before-archive"];
const SMALL_WORK = /^(?:page|component)-development$|fix$|^(?:style|route)-update$/;
const FILES = {
  proposal: "proposal.md",
  specs: "specs",
  design: "design.md",
  tasks: "tasks.md",
  bugfix: "bugfix.md",
  implementation_notes: "implementation-notes.md",
  checklist: "checklist.md",
  iterations: "iterations.md",
};

function slug(text: string | null | undefined): string {
  return (text?.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
}

function newRunId(at: string): string {
  const [date, time] = at.slice(0, 19).replace(/[-:]/g, "").split("T");
  return `run_${date}_${time}_${randomBytes(2).toString("hex")}`;
}

/** The first of the candidates that is one of the allowed words. */
function oneOf(allowed: string[], ...candidates: unknown[]): string | undefined {
  return candidates.map((each) => String(each).trim().toLowerCase()).find((each) => allowed.includes(each));
}

/** What the plan states, or else what follows from its task's type and risk. */
function profilesOf(given: RunPlan): Record<"risk" | "delivery" | "artifact" | "complexity", string> {
  const { task, flow, plan } = given;
  const grades = ["low", "medium", "high"];
  const risk = oneOf(grades, task?.risk_level) ?? "low";
  const isSmall = risk === "low" && flow.id === MAIN_FLOW && SMALL_WORK.test(task?.type ?? "");
  const stated = [given.delivery_profile, flow.delivery_profile, plan.delivery_profile];
  const delivery = oneOf(["micro", "standard"], ...stated) ?? (isSmall ? "micro" : "standard");
  const micro = delivery === "micro";
  return {
    risk,
    delivery,
    artifact:
      oneOf(["compact", "full"], given.artifact_profile, plan.artifact_profile) ??
      (micro ? "compact" : "full"),
    complexity:
      oneOf(grades, given.complexity, task?.complexity) ?? (risk === "low" && !micro ? "medium" : risk),
  };
}

/** A fix keeps its notes with its run. Any other change has an OpenSpec folder. */
function usualArtifacts({ flow, task }: RunPlan, run: string, change: string): Record<string, unknown> {
  const isFix = flow.id === "bugfix-to-verification" || task?.trace_mode === "direct-fix";
  const folder = isFix ? `.ai-spec/history/${run}` : `openspec/changes/${change}`;
  const without = isFix ? ["proposal", "specs", "design", "tasks"] : ["bugfix", "implementation_notes"];
  return Object.fromEntries(
    Object.entries(FILES).map(([name, file]) => [name, without.includes(name) ? null : `${folder}/${file}`]),
  );
}

/** A plan gives its artifacts by name, or as a list of paths. */
function withArtifacts(usual: Record<string, unknown>, given: RunPlan["artifacts"]): Record<string, unknown> {
  if (!Array.isArray(given))
    return { ...usual, ...Object.fromEntries(Object.entries(given ?? {}).filter(([, path]) => path)) };
  const artifacts = { ...usual };
  const additional: string[] = [];
  for (const listed of given) {
    const path = listed.replace(/(\/specs)\/.*$/, "$1");
    const [name] = Object.entries(FILES).find(([, file]) => path.endsWith(`/${file}`)) ?? [];
    if (name) artifacts[name] = path;
    else additional.push(path);
  }
  return additional.length > 0 ? { ...artifacts, additional } : artifacts;
}

function approvalGates({ flow, plan }: RunPlan, policy: string): string[] {
  const named = [...new Set(plan.approval_gates ?? [])];
  const blocksMainFlow = flow.id === MAIN_FLOW && policy === "main-flow-blocking";
  return blocksMainFlow && named.every((gate) => MAIN_GATES.includes(gate)) ? MAIN_GATES : named;
}

export function newRunState(
  given: RunPlan,
  fields: Fields,
  { at, implementer, from }: { at: string; implementer: string; from: string },
): RunState {
  const { task, flow, plan } = given;
  const anchor = fields.task_anchor;
  const run = fields.run_id || given.run_id || newRunId(at);
  const status = fields.status || given.status || "planned";
  if (isEnding(status)) throw new UserError(`A run cannot begin as ${status}. Leave the status out.`);
  const input = fields.raw_input || task?.raw_input || anchor?.task?.raw_goal || null;
  const change =
    slug(fields.change_id || task?.change_id || anchor?.task?.change_id) ||
    slug(input).slice(0, 64) ||
    slug(`${task?.type || "change"} ${run}`);
  const { risk, delivery, artifact, complexity } = profilesOf(given);
  const profiles = { delivery_profile: delivery, artifact_profile: artifact };
  const policy = oneOf(["none", "main-flow-blocking"], given.review_policy, plan.review_policy) ?? "none";
  const artifacts = withArtifacts(usualArtifacts(given, run, change), given.artifacts);
  const known = {
    schema_version: 1,
    kind: "run-state" as const,
    run_id: run,
    mode: given.mode || "auto",
    review_policy: policy,
    ...profiles,
    complexity,
    status,
    trigger: {
      source: fields.trigger_source || "ide-skill",
      entry: fields.entry || "task-orchestrator",
      raw_input: input,
      latest_user_input: input,
      latest_input_at: input && at,
    },
    task: {
      ...{ parent_change_id: null, type: null, change_context: null, route_decision: null },
      ...{ trace_mode: null, change_impact: null, input_kind: anchor?.task?.input_kind ?? "unknown" },
      ...{ ...task, raw_input: undefined, change_id: change, risk_level: risk, complexity },
    },
    flow: { name: null, source: null, ...flow, ...profiles },
    plan: {
      ...{ required_roles: [], activated_optional_roles: [], skipped_optional_roles: [] },
      ...{ ...plan, approval_gates: approvalGates(given, policy), ...profiles, review_policy: policy },
    },
    current_role: plan.first_handoff,
    pending_input_update: false,
    pending_gate: fields.pending_gate || given.pending_gate || plan.pending_gate || null,
    gate_context: null,
    incremental_update: null,
    artifacts,
    verification: null,
    auto_fix: { attempts: 0, max_attempts: 1, active: false, last_failed_steps: [] },
    last_checkpoint: null,
    checkpoint_count: 0,
    assumptions: given.assumptions ?? [],
    missing_inputs: given.missing_inputs ?? [],
    warnings: given.warnings ?? [],
    errors: [given.errors ?? []].flat(),
    input_updates: [],
    anchor: anchor
      ? {
          ...storedAnchor(anchor),
          task: { ...anchor.task, change_id: anchor.task?.change_id || change },
          artifacts: withArtifacts(artifacts, anchor.artifacts),
        }
      : null,
    events: [
      {
        at,
        type: "run-created",
        status,
        message: fields.message || `runtime-state initialized from ${from}`,
      },
    ],
    timestamps: { created_at: at, updated_at: at },
  };
  const unknown = Object.entries(given).filter(([name]) => !Object.hasOwn(known, name));
  const gate_context = gateContext(known, known.pending_gate, fields, implementer);
  return { ...known, gate_context, ...Object.fromEntries(unknown) };
}
