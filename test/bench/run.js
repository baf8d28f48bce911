// `npm run bench [workload…]`: builds the CLI and the benchmark into a temporary folder, and runs them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildCli } from "../../scripts/build.js";
import { installMissing, root } from "../../scripts/install.js";

installMissing();
const esbuild = await import("esbuild");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-bench-"));
try {
  await buildCli(path.join(folder, "dist"));
  for (const name of ["package.json", "resources"])
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  // Node 20 cannot run TypeScript.
  const outfile = path.join(folder, "bench.js");
  await esbuild.build({
    entryPoints: [path.join(import.meta.dirname, "main.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
    banner: { js: 'import{createRequire as __load}from"node:module";const require=__load(import.meta.url);' },
  });
  const { main } = await import(pathToFileURL(outfile));
  const programs = {
    cli: path.join(folder, "dist", "cli.js"),
    agent: path.join(import.meta.dirname, "agent.sh"),
  };
  process.exitCode = await main(programs, process.argv.slice(2));
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
