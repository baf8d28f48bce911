import { chmod, realpath, rm } from "node:fs/promises";
import path from "node:path";
import { installMissing, root } from "./install.js";

async function bundle(options) {
  // Imported late, because a fresh clone has no esbuild until `installMissing` has run.
  const esbuild = await import("esbuild");
  await esbuild.build({
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    target: "node20",
    minify: true,
    keepNames: true,
    // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
    mainFields: ["module", "main"],
    logLevel: "warning",
    ...options,
  });
}

/** Writes `cli.js` and its chunks. They look for `../resources`, and for a package.json of type `module`. */
export async function buildCli(folder) {
  await bundle({
    entryPoints: { cli: "src/cli/main.ts" },
    outdir: path.resolve(folder),
    format: "esm",
    // Split, so that `status` does not load the agents, the parsers or the prompts.
    splitting: true,
    chunkNames: "cli-[name]-[hash]",
    // What bundled CommonJS libraries expect to find, and an ES module lacks.
    define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  });
  await chmod(path.join(folder, "cli.js"), 0o755);
}

/** Writes `extension.cjs`. */
export async function buildExtension(folder) {
  await bundle({
    entryPoints: ["src/vscode/extension.ts"],
    outfile: path.resolve(folder, "extension.cjs"),
    format: "cjs",
    external: ["vscode"],
  });
}

/** Replaces the folder with both bundles. */
export async function build(folder = path.join(root, "dist")) {
  await rm(folder, { recursive: true, force: true });
  await Promise.all([buildCli(folder), buildExtension(folder)]);
}

if ((await realpath(process.argv[1] ?? "").catch(() => "")) === import.meta.filename) {
  installMissing();
  await build(process.argv[2]);
}
