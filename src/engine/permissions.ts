// An agent's requests for permission, while it waits for the answer.

import type { PermissionAnswer } from "../agents/port.ts";
import type { Input } from "../core/decide.ts";
import type { Event } from "../core/events.ts";
import { commandsOf, programsOf } from "../core/listings.ts";
import { permissionKey } from "../core/stages/interruptions.ts";
import type { State } from "../core/state.ts";
import { Approvals } from "../host/approvals.ts";

const APPROVING: Event["type"][] = ["permission-granted", "plan-approved", "commands-changed", "waived"];
const STOPPED: PermissionAnswer = { allowed: false, reason: "The step was stopped." };

function answerOf({ allowed, reason = "" }: { allowed: boolean; reason?: string }): PermissionAnswer {
  return allowed ? { allowed } : { allowed, reason };
}

export class Permissions {
  private readonly waiting = new Map<string, Promise<PermissionAnswer>>();
  private readonly wakers = new Map<string, (answer: PermissionAnswer) => void>();
  /** An answer of "once" that has had its once. */
  private readonly used = new Set<string>();

  private readonly approvals: Approvals;

  constructor(
    private readonly state: State,
    file: string,
    private readonly report: (input: Input) => Promise<void>,
  ) {
    this.approvals = new Approvals(file);
    // They may have been given while nothing drove the run.
    this.remember();
  }

  /** What holds beyond this run. `--yes` approves unseen, so it is good for its own run only. */
  private remember(): void {
    const { grants, settings, approvedAt, waived } = this.state;
    this.approvals.add(
      "allowed",
      [...grants].filter(([, scope]) => scope === "project").map(([action]) => action),
    );
    if (settings.preapproved) return;
    if (approvedAt !== undefined) this.approvals.add("commands", commandsOf(settings.commands));
    if (approvedAt !== undefined || waived.has("agents"))
      this.approvals.add("commands", programsOf(settings));
  }

  follow(event: Event): void {
    if (APPROVING.includes(event.type)) this.remember();
    if (event.type === "permission-answered") this.wakers.get(event.key)?.(answerOf(event));
  }

  async ask(step: string, action: string, signal: AbortSignal): Promise<PermissionAnswer> {
    if (signal.aborted) return STOPPED;
    if (this.state.grants.has(action) || this.approvals.list("allowed").includes(action))
      return { allowed: true };
    const key = permissionKey(step, action);
    const known = this.state.permissions.get(key);
    const spent = this.used.has(key);
    this.used.add(key);
    if (known && !(known.allowed && spent)) return answerOf(known);
    const answer =
      this.waiting.get(key) ?? this.wait(step, action, signal).finally(() => this.waiting.delete(key));
    this.waiting.set(key, answer);
    return answer;
  }

  private async wait(step: string, action: string, signal: AbortSignal): Promise<PermissionAnswer> {
    const answered = new Promise<PermissionAnswer>((resolve) => {
      this.wakers.set(permissionKey(step, action), resolve);
      signal.addEventListener("abort", () => resolve(STOPPED), { once: true });
    });
    await this.report({ type: "permission", step, action });
    const timer = setTimeout(
      () => this.report({ type: "permission-expired", step, action }),
      this.state.settings.timeouts.permission * 1000,
    );
    return answered.finally(() => clearTimeout(timer));
  }
}
