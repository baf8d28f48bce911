import { chmod, realpath, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { bundleInParts } from "./bundle-parts.js";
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
    // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
    mainFields: ["module", "main"],
    define: { "import.meta.dirname": "__dirname" },
    logLevel: "warning",
    ...options,
  });
}

const LAUNCHER = `#!/usr/bin/env node
require(process.argv[2] === "status" ? "./cli-status.cjs" : "./cli-main.cjs");
`;

/** Leaves out all that is imported on demand, except the project, which `status` needs. */
const statusOnly = {
  name: "status-only",
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path }) => {
      if (kind !== "dynamic-import" || path.endsWith("/engine/project.ts")) return undefined;
      return { external: true, path: path === "./main.ts" ? "./cli-main.cjs" : path };
    });
  },
};

/** Writes `cli.js` and what it loads. They look for `../resources`. */
export async function buildCli(folder) {
  const outdir = path.resolve(folder);
  await Promise.all([
    bundleInParts(outdir, bundle, {
      entryPoints: { "cli-main": "src/cli/main.ts" },
      chunkNames: "cli-[name]-[hash]",
    }),
    // Scripts poll `status`. As one file it is spared some thirty parts.
    bundle({
      entryPoints: ["src/cli/main-status.ts"],
      outfile: path.join(outdir, "cli-status.cjs"),
      format: "cjs",
      plugins: [statusOnly],
      supported: { "dynamic-import": false },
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

/** Every `import * as vscode` would otherwise copy the whole API while the extension activates. */
const oneEditorImport = {
  name: "one-editor-import",
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "editor" ? { path, external: true } : { path, namespace: "editor" },
    );
    build.onLoad({ filter: /./, namespace: "editor" }, () => ({ contents: 'export * from "vscode";' }));
  },
};

/** Writes `extension.cjs`, and the run page that it serves. */
export async function buildExtension(folder) {
  await Promise.all([
    bundleInParts(folder, bundle, {
      entryPoints: { extension: "src/vscode/extension.ts", "plan-worker": "src/vscode/plans/worker.ts" },
      chunkNames: "extension-[name]-[hash]",
      plugins: [oneEditorImport],
    }),
    buildPage(folder),
  ]);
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
