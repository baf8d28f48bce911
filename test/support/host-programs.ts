import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { folderWith } from "./folder.ts";

export interface Program {
  child: ChildProcessWithoutNullStreams;
  pid: number;
  nextLine(): Promise<string>;
  kill(): Promise<void>;
}

/** Bundles a program whose imports are relative to `src/host`, and returns its path. */
export function hostProgram(source: string): string {
  const outfile = join(folderWith(), "program.mjs");
  const resolveDir = fileURLToPath(new URL("../../src/host", import.meta.url));
  buildSync({
    stdin: { contents: source, resolveDir },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  return outfile;
}

/** Starts a process that is killed when the test ends. */
export function startProgram(args: string[], file = process.execPath): Program {
  const child = spawn(file, args, { detached: process.platform !== "win32" });
  child.stderr.pipe(process.stderr, { end: false });
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const kill = async (): Promise<void> => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  return { child, pid: child.pid ?? 0, nextLine: async () => (await lines.next()).value, kill };
}
