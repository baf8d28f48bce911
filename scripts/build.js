import { chmod, realpath, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { bundleHost } from "./bundle-host.js";
import { installMissing, root } from "./install.js";

async function bundle(options) {
  // Imported late, because a fresh clone has no esbuild until `installMissing` has run.
  const esbuild = await import("esbuild");
  return esbuild.build({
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

const LAUNCHER = `#!/usr/bin/env node
if (process.argv[2] === "status") require("./cli-status.cjs");
else import("./cli-main.mjs");
`;

/** Leaves out all that is imported on demand, except the project, which `status` needs. */
const statusOnly = {
  name: "status-only",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path }) => {
      if (kind !== "dynamic-import" || path.endsWith("/engine/project.ts")) return undefined;
      return { external: true, path: path === "./main.ts" ? "./cli-main.mjs" : path };
    });
  },
};

/** Writes `cli.js` and what it loads. They look for `../resources`. */
export async function buildCli(folder) {
  const outdir = path.resolve(folder);
  await Promise.all([
    bundle({
      entryPoints: { "cli-main": "src/cli/main.ts" },
      outdir,
      outExtension: { ".js": ".mjs" },
      format: "esm",
      // Split, so that each command loads only what it uses.
      splitting: true,
      chunkNames: "cli-[name]-[hash]",
      // What bundled CommonJS libraries expect to find, and an ES module lacks.
      define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
      banner: {
        js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
      },
    }),
    // Scripts poll `status`. As one CommonJS file it is spared the ES module loader and some thirty chunks.
    bundle({
      entryPoints: ["src/cli/main-status.ts"],
      outfile: path.join(outdir, "cli-status.cjs"),
      format: "cjs",
      plugins: [statusOnly],
      define: { "import.meta.url": "__url" },
      banner: { js: '"use strict";const __url=require("node:url").pathToFileURL(__filename).href;' },
    }),
  ]);
  await writeFile(path.join(outdir, "package.json"), '{ "type": "commonjs" }\n');
  await writeFile(path.join(outdir, "cli.js"), LAUNCHER);
  await chmod(path.join(outdir, "cli.js"), 0o755);
}

/** Writes the run page's script, styles and icon font to `page/`. */
export async function buildPage(folder) {
  await bundle({
    entryPoints: ["src/webview/main.tsx", "src/webview/styles/main.css"],
    outdir: path.resolve(folder, "page"),
    entryNames: "[name]",
    platform: "browser",
    target: "es2023",
    mainFields: ["browser", "module", "main"],
    loader: { ".ttf": "file" },
  });
}

/** Writes `extension.cjs`, and the run page that it serves. */
export async function buildExtension(folder) {
  await Promise.all([bundleHost(folder, bundle), buildPage(folder)]);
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
