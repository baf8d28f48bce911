// The simulation and the core as one script, which runs several times as fast as the test runner's modules.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { compileFunction } from "node:vm";
import * as esbuild from "esbuild";

export const CORE = path.join(import.meta.dirname, "..", "..", "src", "core");

/** The file's text with the fault in it. The file itself is never written. */
export function plant({ file, from, to }) {
  const parts = fs.readFileSync(path.join(CORE, file), "utf8").replaceAll("\r\n", "\n").split(from);
  if (parts.length === 2) return parts.join(to);
  throw new Error(
    `A planted fault no longer applies: ${file} has “${from}” ${parts.length - 1} times, not once. Update it in test/simulation/faults.js.`,
  );
}

function planting(fault) {
  const [target, contents] = [path.join(CORE, fault.file), plant(fault)];
  const load = (found) => (found.path === target ? { contents, loader: "ts" } : undefined);
  return { name: "plant", setup: (build) => build.onLoad({ filter: /\.ts$/ }, load) };
}

/** The exports of `sweep.ts`, with one fault planted in the core or none. */
export async function loadSimulation(fault) {
  const { outputFiles } = await esbuild.build({
    entryPoints: [path.join(import.meta.dirname, "sweep.ts")],
    ...{ bundle: true, write: false, platform: "node", format: "cjs", packages: "external" },
    banner: { js: '"use strict";' },
    plugins: fault ? [planting(fault)] : [],
  });
  const module = {};
  const run = compileFunction(outputFiles[0].text, ["module", "require"], { filename: "simulation" });
  run(module, createRequire(import.meta.url));
  return module.exports;
}
