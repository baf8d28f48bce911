/** Bad input or usage. Its message names the cause and the next step, and is shown with no stack trace. */
export class UserError extends Error {
  override readonly name = "UserError";
}

/** A front end may offer to create the repository. */
export class NotARepository extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
