import type { Unavailable } from "../core/results.ts";

const RATE_LIMIT =
  /\b429\b|rate.?limit|too many requests|usage limit|limit reached|quota|resource.exhausted/i;
const LOGIN =
  /\b401\b|unauthori[sz]ed|unauthenticated|authenticat(e|ion)|(invalid|incorrect|missing).{0,12}api.?key|not logged in|\b(log|sign) ?in\b/i;
const OVERFLOW =
  /prompt is too long|too large to compact|message exceeds token limit|context.length.exceeded|maximum context length|context (window|length) (is |was )?(exceeded|full)|exceeds? the (model's )?context (window|length)|ran out of room in the model's context|input token count.{0,30}exceeds/i;
const WHEN = /\b(?:try again|retry(?! wait)|resets?|available again|come back|until)\b([^\n]{1,60})/gi;
const LONGEST_WAIT_MS = 8 * 24 * 3600 * 1000;

export function saysOverflow(text: string): boolean {
  return OVERFLOW.test(text);
}

export function reasonIn(text: string): "rate-limit" | "login" | undefined {
  if (RATE_LIMIT.test(text)) return "rate-limit";
  return LOGIN.test(text) ? "login" : undefined;
}

export async function unavailable(
  message: string,
  reason: Unavailable["reason"] = reasonIn(message) ?? "outage",
): Promise<Unavailable> {
  const passes = reason === "rate-limit" || reason === "outage";
  const until = passes ? await statedTime(message, Date.now()) : undefined;
  return { kind: "unavailable", reason, message, ...(until === undefined ? {} : { until }) };
}

/** When a message says to come back. Only a time that follows such words counts: logs are full of others. */
export async function statedTime(message: string, now: number): Promise<number | undefined> {
  const plausible = (time: number | undefined): number | undefined =>
    time !== undefined && time > now && time - now < LONGEST_WAIT_MS ? time : undefined;

  const epoch = /(?:\||\b(?:resets?|until)\D{1,6})(\d{10})\b/i.exec(message);
  if (epoch) return plausible(Number(epoch[1]) * 1000);
  const header = /retry-after["':= ]+(\d+)(?![\d:-])/i.exec(message);
  if (header) return plausible(now + Number(header[1]) * 1000);

  for (const [, phrase = ""] of [...message.matchAll(WHEN)].reverse()) {
    const { parseDate } = await import("chrono-node/en");
    const time = plausible(parseDate(phrase, new Date(now), { forwardDate: true })?.getTime());
    if (time !== undefined) return time;
  }
  return undefined;
}
