import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import { DEFAULT_JOBS } from "./config.ts";
import { defaultAgentName, OUTSIDE_EDITOR } from "./config-agents.ts";
import type { Config } from "./config-schema.ts";
import { detect } from "./detect/index.ts";
import { CONFIG_PATH } from "./project-folder.ts";

/** Writes what detection finds. An empty list is left out, as it would switch detection off. */
export async function initConfig(
  root: string,
  env: NodeJS.ProcessEnv,
  subfolder?: string,
): Promise<{ path: string; text: string }> {
  const { commands, profile, sharedDatabase } = await detect(root, subfolder);
  const checks = commands.checks.map((check) => (check.report ? check : check.command));
  const config: Config = {
    version: 1,
    agent: await defaultAgentName({}, env, OUTSIDE_EDITOR),
    setup: commands.setup.length > 0 ? commands.setup : undefined,
    checks: checks.length > 0 ? checks : undefined,
    jobs: sharedDatabase ? 1 : DEFAULT_JOBS,
    profile,
  };
  const path = join(root, subfolder ?? "", CONFIG_PATH);
  const text = `${JSON.stringify(config, undefined, 2)}\n`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: "wx" });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && syscall === "open")
      throw new UserError(`${CONFIG_PATH} exists already. Edit it, or delete it to start again.`);
    throw new UserError(
      `Cannot write ${CONFIG_PATH}: ${messageOf(error)}. Check that .stepwell is a folder that you can write to.`,
    );
  }
  return { path, text };
}
