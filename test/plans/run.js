// `node test/plans/run.js <folder> [--run] [name…]`: tries the readers on a folder of real plans.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { buildCli } from "../../scripts/build.js";
import { installMissing, root } from "../../scripts/install.js";

const { values, positionals } = parseArgs({ options: { run: { type: "boolean" } }, allowPositionals: true });
const [plans, ...names] = positionals;
if (!plans || !fs.existsSync(path.join(plans, "index.tsv"))) {
  console.error("Give a folder whose index.tsv has the columns file, items and done.");
  process.exit(2);
}

installMissing();
const esbuild = await import("esbuild");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-plans-"));
try {
  if (values.run) {
    await buildCli(path.join(folder, "dist"));
    for (const name of ["package.json", "resources"])
      fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  }
  // Node 20 cannot run TypeScript.
  const outfile = path.join(folder, "plans.mjs");
  await esbuild.build({
    entryPoints: [path.join(import.meta.dirname, "main.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    mainFields: ["module", "main"],
  });
  const { main } = await import(pathToFileURL(outfile));
  const programs = {
    cli: path.join(folder, "dist", "cli.js"),
    agent: path.join(import.meta.dirname, "agent.js"),
  };
  process.exitCode = await main(plans, names, folder, values.run ? programs : undefined);
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
