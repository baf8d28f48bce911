import { messageOf, UserError } from "../../core/errors.ts";
import type { Unavailable } from "../../core/results.ts";
import { clip, printable } from "../../core/text.ts";
import { saysOverflow, unavailable } from "../unavailable.ts";
import type { ModelError } from "./port.ts";

export async function failureOf(
  error: unknown,
): Promise<Unavailable | { kind: "overflow"; message: string }> {
  // A broken prompt template is the user's to mend.
  if (error instanceof UserError) throw error;
  const message = clip(printable(messageOf(error)), 2000);
  switch ((error as Partial<ModelError> | undefined)?.kind) {
    case "consent":
      return unavailable(
        `Allow Stepwell to use the model: in the editor's Accounts menu, choose "Manage Language Model Access". ${message}`,
        "login",
      );
    case "quota":
      return unavailable(message, "rate-limit");
    // Providers block an extension for a while, when it sends many requests.
    case "blocked":
      return unavailable(message, "outage");
    case "not-found":
      return unavailable(`The editor no longer has the model. ${message}`, "cannot-start");
    default:
      return saysOverflow(message) ? { kind: "overflow", message } : unavailable(message);
  }
}
