import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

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

/**
 * Writes `extension.cjs`, and beside it the parts that it loads on demand, so that activation reads little.
 * `bundle` runs esbuild with the project's usual options.
 */
export async function bundleHost(folder, bundle) {
  // esbuild splits only ES modules, and the editor gives `vscode` only to CommonJS.
  const { outputFiles } = await bundle({
    entryPoints: { extension: "src/vscode/extension.ts", "plan-worker": "src/vscode/plans/worker.ts" },
    outdir: path.resolve(folder),
    outExtension: { ".js": ".cjs" },
    format: "esm",
    splitting: true,
    chunkNames: "extension-[name]-[hash]",
    plugins: [oneEditorImport],
    write: false,
  });
  const { transform } = await import("esbuild");
  const asCommonJs = {
    format: "cjs",
    target: "node20",
    minify: true,
    supported: { "dynamic-import": false },
  };
  await mkdir(folder, { recursive: true });
  await Promise.all(
    outputFiles.map(async (file) => writeFile(file.path, (await transform(file.text, asCommonJs)).code)),
  );
}
