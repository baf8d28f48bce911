import { z } from "zod";
import { LEVELS } from "./plan.ts";
import type { Role } from "./settings.ts";

const text = z.string().max(20_000);
const list = <Item extends z.ZodType>(item: Item) => z.array(item).max(200).default([]);

const implementer = z
  .object({
    outcome: z.enum(["done", "already-done", "blocked", "failed", "unavailable"]),
    summary: text.default("").describe("What changed and why, in at most ten lines; or why nothing did."),
    question: text.optional().describe("When blocked: the one question that a person must answer."),
    unblock: text.optional().describe("When blocked: what would let the work go on."),
    commitMessage: text.optional().describe("A commit message in the repository's style."),
    tasks: z
      .array(z.string())
      .max(10_000)
      .optional()
      .describe("Of several tasks, the ids of those now done."),
    resolved: list(z.string()).describe("Conflicted files that you looked at and kept as they are."),
    contractChanged: z
      .boolean()
      .default(false)
      .describe("Whether something that other tasks rely on changed."),
    confidence: z.enum(["high", "medium", "low"]).default("high"),
    level: z.enum(LEVELS).optional().describe("Ask for a stricter review than the task has."),
    decisions: list(z.union([text, z.object({ summary: text })])).describe(
      "Reversible choices that you made.",
    ),
    tryByHand: list(text).describe("What no check covers and a person should try."),
  })
  .refine((result) => result.outcome !== "blocked" || !!result.question?.trim(), {
    path: ["question"],
    message: "A blocked result needs its question",
  })
  .refine((result) => result.outcome !== "already-done" || !!result.summary.trim(), {
    path: ["summary"],
    message: "An already-done result needs its reason",
  });

const reviewer = z.object({
  findings: z
    .array(
      z.object({
        task: z.string().optional(),
        severity: z.enum(["critical", "important", "minor"]),
        message: text.min(1),
        file: z.string().max(1000).optional(),
        line: z.number().int().optional(),
      }),
    )
    .max(200),
  summary: text.default(""),
  drift: text.optional().describe("Only if the phase no longer heads for the goal: how it strays."),
  testChangesJustified: text.optional().describe("Only if you agree to the disputed test changes: why."),
});

const debuggerResult = z.object({
  cause: text.min(1),
  action: z.enum(["retry", "fail-task", "fail-phase"]).default("retry"),
  direction: text.default("").describe("What the next attempt should do differently."),
});

const advisor = z.object({
  confidence: z.enum(["high", "medium", "low"]).default("medium"),
  summary: text.min(1).describe("At most five lines."),
  signals: z
    .object({
      evidenceComplete: z.boolean().default(false),
      rulesClear: z.boolean().default(false),
      businessKnowledgeNeeded: z.boolean().default(false),
    })
    .prefault({}),
  options: list(z.object({ id: z.string(), analysis: text })),
  recommended: z.string().optional().describe("The id of one of the gate's options."),
  escalateWhen: text.default(""),
});

export const RESULT_SCHEMAS = { implementer, reviewer, debugger: debuggerResult, advisor } satisfies Record<
  Role,
  z.ZodType
>;

export type ResultOf<Of extends Role> = z.output<(typeof RESULT_SCHEMAS)[Of]>;
export type Finding = ResultOf<"reviewer">["findings"][number];

/** How a dispatch ended. Only `result` carries the agent's word. */
export type AgentEnding<Of extends Role> =
  | { kind: "result"; result: ResultOf<Of> }
  /** No valid result, after the error went back twice. */
  | { kind: "invalid"; message: string }
  | { kind: "timeout"; message: string }
  | { kind: "overflow"; message: string }
  | Unavailable;

/** Not the task's fault, so it uses no retry. */
export interface Unavailable {
  kind: "unavailable";
  reason: "rate-limit" | "outage" | "login" | "cannot-start";
  message: string;
  /** When the agent said to come back, in milliseconds since 1970. */
  until?: number;
}
