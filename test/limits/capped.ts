import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { installedCli } from "../support/installed-cli.ts";

/** Runs the installed CLI with a heap of that many MiB, and notes the most memory that it held. Its input ends once it has printed `until`. */
export async function capped(repo, heapMiB, args, { input = "", until = "" } = {}) {
  const [probe, peak] = ["peak.cjs", "peak"].map((name) => path.join(repo.scratch, name));
  const note = `require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  fs.writeFileSync(probe, `process.on("exit", () => ${note});`);
  fs.writeFileSync(peak, "NaN");
  const cli = fs.realpathSync(await installedCli());
  const child = spawn(
    process.execPath,
    [`--max-old-space-size=${heapMiB}`, "--require", probe, cli, ...args],
    {
      cwd: repo.root,
      env: repo.env,
    },
  );
  onTestFinished(() => void child.kill());
  let output = "";
  const take = (text) => {
    output += text;
    if (output.includes(until)) child.stdin.end();
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", take);
  child.stdin.on("error", () => {}).write(input);
  take("");
  const [status] = await once(child, "close");
  return { status, output, peakMiB: Math.round(Number(fs.readFileSync(peak, "utf8")) / 1024) };
}
