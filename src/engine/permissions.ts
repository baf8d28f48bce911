// An agent's requests for permission, while it waits for the answer.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { PermissionAnswer } from "../agents/port.ts";
import type { Input } from "../core/decide.ts";
import type { Event } from "../core/events.ts";
import { permissionKey } from "../core/stages/interruptions.ts";
import type { State } from "../core/state.ts";
import { readJson } from "../host/outsiders.ts";

const STOPPED: PermissionAnswer = { allowed: false, reason: "The step was stopped." };

function answerOf({ allowed, reason = "" }: { allowed: boolean; reason?: string }): PermissionAnswer {
  return allowed ? { allowed } : { allowed, reason };
}

export class Permissions {
  private readonly waiting = new Map<string, Promise<PermissionAnswer>>();
  private readonly wakers = new Map<string, (answer: PermissionAnswer) => void>();
  /** An answer of "once" that has had its once. */
  private readonly used = new Set<string>();

  /** `file` holds what is allowed for the project. It is in the user's data directory, where no repository can ship one. */
  constructor(
    private readonly state: State,
    private readonly file: string,
    private readonly report: (input: Input) => Promise<void>,
  ) {
    // They may have been given while nothing drove the run.
    this.keep([...state.grants].filter(([, scope]) => scope === "project").map(([action]) => action));
  }

  private allowedForProject(): string[] {
    const listed = readJson<{ allowed?: unknown }>(this.file)?.allowed;
    return Array.isArray(listed) ? listed : [];
  }

  private keep(actions: string[]): void {
    if (actions.length === 0) return;
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileAtomic.sync(
      this.file,
      JSON.stringify({ allowed: [...new Set([...this.allowedForProject(), ...actions])] }, null, 2),
    );
  }

  follow(event: Event): void {
    if (event.type === "permission-granted" && event.scope === "project") this.keep([event.action]);
    if (event.type === "permission-answered") this.wakers.get(event.key)?.(answerOf(event));
  }

  async ask(step: string, action: string, signal: AbortSignal): Promise<PermissionAnswer> {
    if (signal.aborted) return STOPPED;
    if (this.state.grants.has(action) || this.allowedForProject().includes(action)) return { allowed: true };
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
