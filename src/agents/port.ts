import type { Anchor } from "../core/anchor.ts";
import type { AgentEnding } from "../core/results.ts";
import type { AgentSpec, McpServer, Role, Usage } from "../core/settings.ts";
import type { Log } from "../host/log.ts";

export interface Dispatch<Of extends Role = Role> {
  agent: AgentSpec;
  anchor: Anchor & { role: Of };
  /** The project's folder in the slot. */
  folder: string;
  /** The whole slot, all of which may be read. */
  checkout?: string;
  /** A folder outside the slot's tracked files, for the anchor and the result. */
  exchange: string;
  /** The environment common to all dispatches. */
  env: NodeJS.ProcessEnv;
  /** This dispatch's own: `STEPWELL_SLOT`, `STEPWELL_BASE`, `STEPWELL_TASK`, `STEPWELL_ATTEMPT`. */
  variables: Record<string, string>;
  /** Set-up and checks that a person approved, which the agent may run without asking. */
  approvedCommands: string[];
  /** Dispatches with the same key and folder continue one context, where the back end has contexts. */
  continuation?: string;
  timeoutMs: number;
  silenceMs: number;
  log: Log;
  /** On abort the dispatch rejects, once the agent can no longer write to the folder. */
  signal: AbortSignal;
  /** Names the process that works in the folder, so that it can be ended after a crash. */
  onProcess(pid: number): void;
  onActivity(text: string): void;
  /** Opens a gate. Time spent waiting for the answer counts towards no time-out. */
  askPermission(action: string): Promise<PermissionAnswer>;
  /** The share of the context that is left, from 0 to 1, whenever the back end learns it. */
  onContext(remaining: number): void;
  /** Hands over a way to read what has been used so far, for a dispatch that is stopped before it can say. */
  onMeter?(read: () => Omit<Usage, "minutes">): void;
  /** End with `handover` when the context runs low. Otherwise go on as long as it lasts. */
  handsOver: boolean;
  /** The user's own, for this role. */
  mcpServers: McpServer[];
}

/** The agent is told the reason for a refusal. */
export type PermissionAnswer = { allowed: true } | { allowed: false; reason: string };

export interface DispatchOutcome<Of extends Role> {
  ending: AgentEnding<Of>;
  usage: Usage;
}

/** Runs any agent in any role. When a dispatch settles, nothing that it started still writes to the folder. */
export interface Agent {
  dispatch<Of extends Role>(dispatch: Dispatch<Of>): Promise<DispatchOutcome<Of>>;
  /** Ends the processes that were kept warm. */
  close(): Promise<void>;
}
