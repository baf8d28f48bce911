import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "../../core/errors.ts";
import type { Unavailable } from "../../core/results.ts";
import { clip, printable } from "../../core/text.ts";
import { reasonIn, saysOverflow, unavailable } from "../unavailable.ts";

export type Failure = Unavailable | { kind: "overflow"; message: string };

/** The agent or its settings must change before it can work. */
export class CannotStart extends Error {}

const OUTAGE = /\b5\d\d\b|overloaded|disconnected|high demand|failed to get (a )?response/i;
const AUTH_REQUIRED = -32000;
/** Some agents use the model's HTTP status as their error code. */
const BY_CODE = new Map<number, Unavailable["reason"]>([
  [401, "login"],
  [403, "login"],
  [429, "rate-limit"],
]);

/** Agents agree on no codes for these, so the error's words count too. */
export async function failureOf(error: unknown, otherwise: "outage" | "cannot-start"): Promise<Failure> {
  if (error instanceof CannotStart) return unavailable(error.message, "cannot-start");
  const { code = 0, data } = error instanceof RequestError ? error : {};
  const detail = data === undefined || data === null ? "" : ` ${JSON.stringify(data)}`;
  const message = clip(printable(messageOf(error) + detail), 2000);
  if (saysOverflow(message)) return { kind: "overflow", message };
  const reason = BY_CODE.get(code) ?? reasonIn(message) ?? (code === AUTH_REQUIRED ? "login" : otherwise);
  return unavailable(message, reason);
}

/** Some agents end the turn as usual and give the model's error as their whole answer. */
export async function failureSpoken(answer: string): Promise<Failure | undefined> {
  // Copilot CLI lists its retries first.
  const said = printable(answer).trim();
  const message = said.startsWith("Info: ") ? said.slice(Math.max(0, said.lastIndexOf("Error: "))) : said;
  if (message.length > 600) return undefined;
  if (saysOverflow(message)) return { kind: "overflow", message };
  const isError = /\b(errors?|status|exceeded|reached|hit your|disconnected)\b/i.test(message);
  const reason = reasonIn(message) ?? (OUTAGE.test(message) ? "outage" : undefined);
  return isError && reason ? unavailable(message, reason) : undefined;
}
