import { chmod, rm } from "node:fs/promises";
import { build } from "esbuild";

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  minify: true,
  keepNames: true,
  // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
  mainFields: ["module", "main"],
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // Split, so that `status` does not load the agents, the parsers or the prompts.
  build({
    ...shared,
    entryPoints: { cli: "src/cli/main.ts" },
    outdir: "dist",
    chunkNames: "cli/[name]-[hash]",
    format: "esm",
    splitting: true,
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  }),
  build({
    ...shared,
    entryPoints: ["src/vscode/extension.ts"],
    outfile: "dist/extension.cjs",
    format: "cjs",
    external: ["vscode"],
  }),
]);
await chmod("dist/cli.js", 0o755);
