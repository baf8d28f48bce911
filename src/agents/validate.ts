import * as z from "zod";
import { messageOf } from "../core/errors.ts";
import { type AgentEnding, RESULT_SCHEMAS, type ResultOf } from "../core/results.ts";
import type { Role } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import { unavailable } from "./unavailable.ts";

/** The first go, and two more with the validation error. */
export const MOST_GOES = 3;
export const MOST_RESULT_BYTES = 1024 * 1024;

export type Verdict<Of extends Role> = { result: ResultOf<Of> } | { problem: string };

export function validateResult<Of extends Role>(role: Of, given: unknown): Verdict<Of> {
  const schema: z.ZodType = RESULT_SCHEMAS[role];
  let parsed = schema.safeParse(given);
  if (!parsed.success) {
    for (const issue of parsed.error.issues) forgive(given, issue);
    parsed = schema.safeParse(given);
  }
  return parsed.success
    ? { result: parsed.data as ResultOf<Of> }
    : { problem: clip(z.prettifyError(parsed.error), 2000) };
}

export function validateText<Of extends Role>(role: Of, text: string): Verdict<Of> {
  try {
    return validateResult(role, JSON.parse(text));
  } catch (error) {
    return { problem: `The result is not JSON: ${messageOf(error)}` };
  }
}

/** Mends, in place, the slips whose meaning is plain: null for "absent", and "Critical" for "critical". */
function forgive(given: unknown, issue: z.core.$ZodIssue): void {
  type Fields = Record<PropertyKey, unknown> | undefined;
  const key = issue.path.at(-1);
  const parent = issue.path.slice(0, -1).reduce<Fields>((at, step) => at?.[step] as Fields, given as Fields);
  if (typeof key !== "string" || !parent) return;
  const value = parent[key];
  if (value === null) delete parent[key];
  else if (issue.code === "invalid_value" && typeof value === "string") {
    parent[key] = issue.values.find((each) => String(each).toLowerCase() === value.toLowerCase()) ?? value;
  }
}

export async function endingOf<Of extends Role>(result: ResultOf<Of>): Promise<AgentEnding<Of>> {
  if ("outcome" in result && result.outcome === "unavailable") {
    return unavailable(result.summary || "The agent said that it is unavailable.");
  }
  return { kind: "result", result };
}
