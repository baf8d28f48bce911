import { join } from "node:path";
import type { Project, ProjectOptions } from "../engine/api.ts";

/** The options that commands share. */
export interface Context {
  json?: boolean;
  run?: string;
  /** As given to `-C`. The process has already moved there. */
  directory?: string;
}

/** Some CI runners give a job a terminal, at which a prompt would wait for ever. */
export function onTerminal(context: Context): boolean {
  const { TERM, CI = "" } = process.env;
  return !context.json && process.stdout.isTTY === true && TERM !== "dumb" && /^(?:|0|false)$/i.test(CI);
}

/** Whether someone can answer a prompt. */
export function isInteractive(context: Context): boolean {
  return onTerminal(context) && process.stdin.isTTY === true;
}

export function projectOptions(): ProjectOptions {
  // Every chunk of the bundle lies beside dist/cli.js, so this holds wherever the bundler puts this module.
  return { resources: join(import.meta.dirname, "..", "resources"), env: process.env };
}

export async function currentProject(): Promise<Project> {
  return (await import("../engine/project.ts")).openProject(process.cwd(), projectOptions());
}
