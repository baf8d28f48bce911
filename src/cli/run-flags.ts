import type { StartOptions } from "../core/settings.ts";
import type { Context } from "./context.ts";

/** The flags of the commands that create runs. */
export type RunFlags = Context & Omit<StartOptions, "checks"> & { check?: string[] };

export function optionsOf({ json, run, directory, check, review, ...given }: RunFlags): StartOptions {
  // Without `--no-review` the flag says nothing, and the config file decides.
  return { ...given, ...(check && { checks: check }), ...(review === false && { review }) };
}
