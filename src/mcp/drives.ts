import { messageOf } from "../core/errors.ts";
import type { Project } from "../engine/api.ts";

/** Works on runs in the background, so that a tool call returns at once. */
export class Drives {
  private readonly stopped = new AbortController();
  /** The last drive that was asked for, by run. */
  private readonly latest = new Map<string, Promise<void>>();
  private failures: string[] = [];

  /** A request can come just as a drive ends, so each gets a drive of its own after that one. */
  start(project: Project, run: string): void {
    const { signal } = this.stopped;
    const drive = async (): Promise<void> => {
      // It stays at gates, so that an answer given in a terminal is acted on too.
      if (!signal.aborted) await project.drive(run, { signal, stay: true });
    };
    const fail = (error: unknown): void => {
      this.failures.push(`Work on run ${run} stopped: ${messageOf(error)}`);
    };
    this.latest.set(run, (this.latest.get(run) ?? Promise.resolve()).then(drive).catch(fail));
  }

  /** No call is waiting when a drive fails, so the next one reports it. */
  takeFailures(): string[] {
    const failures = [...new Set(this.failures)];
    this.failures = [];
    return failures;
  }

  /** Stops the agents and keeps their edits. */
  async stop(): Promise<void> {
    this.stopped.abort();
    await Promise.all(this.latest.values());
  }
}
