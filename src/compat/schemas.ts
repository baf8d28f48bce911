// ai-spec-auto's files and payloads. Only what Stepwell reads is described; every other field is kept.
import * as z from "zod";
import { UserError } from "../core/errors.ts";
import { clip } from "../core/text.ts";

const ENDINGS = ["success", "failed", "cancelled"] as const;
const STATUSES = [
  "planned",
  "running",
  "paused",
  "waiting-confirm",
  "waiting-approval",
  "blocked",
  ...ENDINGS,
];

export function isEnding(status: string | null | undefined): boolean {
  return ENDINGS.some((ending) => ending === status);
}

const text = z.string().nullish();
const status = z.enum(STATUSES).nullish();
const part = <Shape extends z.ZodRawShape>(shape: Shape) => z.looseObject(shape).nullish();
const artifacts = z.union([z.record(z.string(), z.unknown()), z.array(z.string())]).nullish();
const runId = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{N}_.@+-]{0,79}$/u,
    "It names a file: use up to 80 letters, digits, _ . or -",
  );

export const anchorSchema = z.looseObject({
  task: part({ raw_goal: text, change_id: text, input_kind: text }),
  stage: part({ current_role: text, next_role: text }),
  artifacts,
});
export type Anchor = z.infer<typeof anchorSchema>;

export const runPlanSchema = z.looseObject({
  kind: z.literal("run-plan"),
  run_id: runId.nullish(),
  status,
  pending_gate: text,
  task: part({ type: text, raw_input: text, change_id: text, risk_level: text }),
  flow: z.looseObject({ id: z.string().min(1) }),
  plan: z.looseObject({
    first_handoff: z.string().min(1),
    approval_gates: z.array(z.string()).nullish(),
    pending_gate: text,
  }),
  artifacts,
});
export type RunPlan = z.infer<typeof runPlanSchema>;

export const stateSchema = z.looseObject({
  kind: z.literal("run-state"),
  run_id: runId,
  // Any text, because ai-spec-auto itself stores any.
  status: text,
  trigger: part({ raw_input: text }),
  task: part({ change_id: text }),
  flow: part({ id: text }),
  current_role: text,
  pending_gate: text,
  gate_context: part({
    blocked_by_role: text,
    resume_to_role: text,
    required_user_action: text,
    blocked_reason: text,
  }),
  anchor: anchorSchema.nullish(),
  artifacts: part({}),
  auto_fix: part({}),
  checkpoint_count: z.int().min(0).nullish(),
  errors: z.array(z.unknown()).nullish(),
  events: z.array(z.looseObject({ type: text, message: text })).nullish(),
  timestamps: part({ updated_at: text }),
});
export type RunState = z.infer<typeof stateSchema>;

/** A command's flags in snake case, which is also how a runtime action spells them. */
export const fieldsSchema = z.object({
  run_id: runId.nullish(),
  to_role: text,
  next_role: text,
  from_role: text,
  task_anchor: anchorSchema.nullish(),
  status,
  message: text,
  event_type: text,
  gate: text,
  pending_gate: text,
  clear_pending_gate: z.boolean().nullish(),
  blocked_by_role: text,
  resume_to_role: text,
  required_user_action: text,
  blocked_reason: text,
  error: text,
  trigger_source: text,
  entry: text,
  raw_input: text,
  change_id: text,
});
export type Fields = z.infer<typeof fieldsSchema>;

/** The value itself, not zod's copy, which would put the fields in another order. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
): z.infer<Schema> {
  const { error } = schema.safeParse(value);
  if (error) throw new UserError(`${what} is not valid.\n${clip(z.prettifyError(error), 2000)}`);
  return value as z.infer<Schema>;
}

/** Payloads come with either spelling of a field. */
export function snakeCased(value: object): Record<string, unknown> {
  const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [snake(name), each]));
}
