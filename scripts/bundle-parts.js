import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

/**
 * Writes each entry as CommonJS, and beside it the parts that it loads on demand, so that starting reads little.
 * `bundle` runs esbuild with the project's usual options.
 */
export async function bundleInParts(folder, bundle, options) {
  // esbuild splits only ES modules. The editor gives `vscode` only to CommonJS, which Node also loads sooner.
  const { outputFiles } = await bundle({
    outdir: path.resolve(folder),
    outExtension: { ".js": ".cjs" },
    format: "esm",
    splitting: true,
    write: false,
    ...options,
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
