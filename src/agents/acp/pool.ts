import fs from "node:fs";
import path from "node:path";
import { howToInstall } from "../../host/config-agents.ts";
import type { AcpAgent } from "../../host/presets.ts";
import { findProgram } from "../../host/process.ts";
import { unlessAborted } from "../abort.ts";
import type { Dispatch } from "../port.ts";
import { AgentProcess } from "./agent-process.ts";
import { modelVariables } from "./choices.ts";
import { CannotStart } from "./failures.ts";

type Place = Pick<Dispatch, "folder" | "env" | "variables" | "continuation" | "signal" | "mcpServers">;

interface Entry {
  process: AgentProcess;
  /** All that the process was started with. */
  identity: string;
  idle?: NodeJS.Timeout;
}

/** An idle agent holds hundreds of megabytes, and a run may wait at a gate for days. */
const IDLE_MS = 5 * 60_000;
/** Longer, because a context that is to be continued waits for checks and a review. */
const IDLE_WITH_CONTEXT_MS = 2 * 3600_000;

/** The warm processes: one for each slot and agent. */
export class Pool {
  readonly #entries = new Map<string, Entry>();
  /** By agent: settles when its first process has started, or failed to. */
  readonly #firstStarts = new Map<string, Promise<void>>();

  async take(agent: AcpAgent, place: Place): Promise<AgentProcess> {
    const { folder, variables } = place;
    // An agent may keep one set of MCP servers per process and folder. A review between two steps of
    // a continued context would then take its tool away, so that context gets a process of its own.
    const key = JSON.stringify([folder, agent.name, place.continuation !== undefined]);
    // The task's own variables are left out: they would be stale from the second dispatch on.
    const env = {
      ...place.env,
      ...agent.env,
      ...modelVariables(agent),
      STEPWELL_SLOT: variables.STEPWELL_SLOT,
    };
    // A slot that was thrown away and made again has the same path.
    const { ino, birthtimeMs } = fs.statSync(folder);
    // An agent may keep a context's MCP servers for the next, whose role is not to have them.
    const identity = JSON.stringify([agent, env, ino, birthtimeMs, place.mcpServers]);

    const known = this.#entries.get(key);
    clearTimeout(known?.idle);
    if (known?.identity === identity && known.process.alive) return known.process;
    await known?.process.stop();

    const inFolder = /[\\/]/.test(agent.command) ? path.resolve(folder, agent.command) : agent.command;
    const program = await findProgram(inFolder, env);
    if (!program) {
      throw new CannotStart(
        `The program "${agent.command}" of the agent ${agent.name} was not found. ${howToInstall(agent)}`,
      );
    }
    // Two copies that start together race to set up the agent's own data, and OpenCode then dies.
    const firstStart = this.#firstStarts.get(agent.name);
    if (firstStart) await unlessAborted(firstStart, place.signal);
    const process = new AgentProcess(agent, program, folder, env);
    if (!firstStart) this.#firstStarts.set(agent.name, process.startedOrEnded);
    this.#entries.set(key, { process, identity });
    return process;
  }

  release(process: AgentProcess, place: Place): void {
    const entry = [...this.#entries.values()].find((each) => each.process === process);
    const ms = place.continuation === undefined ? IDLE_MS : IDLE_WITH_CONTEXT_MS;
    if (entry) entry.idle = setTimeout(() => void process.stop(), ms).unref();
  }

  async close(): Promise<void> {
    const entries = [...this.#entries.values()];
    this.#entries.clear();
    for (const { idle } of entries) clearTimeout(idle);
    await Promise.all(entries.map(({ process }) => process.stop()));
  }
}
