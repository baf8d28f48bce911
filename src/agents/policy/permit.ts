import type { Dispatch, PermissionAnswer } from "../port.ts";
import type { Watchdog } from "../watchdog.ts";
import type { Ruling } from "./permissions.ts";

/** Carries a ruling out, asking a person where it says so. A refusal's reason is for the agent to read. */
export async function permit(
  { verdict, question }: Ruling,
  dispatch: Pick<Dispatch, "askPermission">,
  watchdog: Watchdog,
  note: (text: string) => void,
): Promise<PermissionAnswer> {
  if (verdict === "allow") return { allowed: true };
  const answer: PermissionAnswer =
    verdict === "ask"
      ? await watchdog
          .pausedFor(() => dispatch.askPermission(question))
          .catch(() => ({ allowed: false, reason: "Nobody could be asked." }))
      : { allowed: false, reason: verdict.refuse };
  note(answer.allowed ? `[allowed] ${question}` : `[refused] ${question}: ${answer.reason}`);
  if (answer.allowed) return answer;
  return {
    allowed: false,
    reason: `This was refused, and did not happen: ${question}\n${answer.reason}\nFind another way, or say in your result that you need it.`,
  };
}
