import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { installedCli } from "../support/installed-cli.ts";

/** Runs the installed CLI with a heap of that many MiB, and notes the most memory that it held. */
export async function capped(repo, heapMiB, args, input = undefined) {
  const [probe, peak] = ["peak.cjs", "peak"].map((name) => path.join(repo.scratch, name));
  const note = `require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  fs.writeFileSync(probe, `process.on("exit", () => ${note});`);
  fs.writeFileSync(peak, "NaN");
  const cli = fs.realpathSync(await installedCli());
  const child = spawn(process.execPath, [`--max-old-space-size=${heapMiB}`, "--require", probe, cli, ...args], {
    cwd: repo.root,
    env: repo.env,
  });
  onTestFinished(() => void child.kill());
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status, output: stdout + stderr, peakMiB: Math.round(Number(fs.readFileSync(peak, "utf8")) / 1024) };
}

export function filesUnder(folder) {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}
