import type { ModelError, ModelErrorKind } from "../../engine/api.ts";

const QUOTA = /quota|rate.?limit|allowance|too many requests/i;

/** A refusal of the editor's as the port's. Any other error is left for the engine to judge by its words. */
export function toModelError(error: unknown): unknown {
  const kind = error instanceof Error && kindOf(error);
  if (!kind) return error;
  return Object.assign(new Error(error.message), { name: "ModelError" as const, kind }) satisfies ModelError;
}

/** By code and name, because an error's class does not survive the trip from its provider. */
function kindOf({ code, name, message }: Error & { code?: unknown }): ModelErrorKind | undefined {
  if (code === "NoPermissions") return "consent";
  if (code === "NotFound") return "not-found";
  if (code === "Blocked") return QUOTA.test(message) ? "quota" : "blocked";
  return QUOTA.test(name) ? "quota" : undefined;
}
