// Node 20 cannot run TypeScript, so tools that use the source are bundled first.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildCli } from "../../scripts/build.js";
import { installMissing, root } from "../../scripts/install.js";

/** Test helpers and Playwright find their neighbours from their own place, which bundling would lose. */
const ownPlaces = {
  name: "own-places",
  setup(build) {
    build.onResolve({ filter: /^playwright-core$/ }, () => ({
      path: import.meta.resolve("playwright-core"),
      external: true,
    }));
    build.onLoad({ filter: /[\\/](?:test[\\/]\w+|scripts)[\\/][\w-]+\.[jt]s$/ }, ({ path: file }) => {
      const meta = JSON.stringify({ url: pathToFileURL(file), dirname: path.dirname(file) });
      return { contents: fs.readFileSync(file, "utf8").replaceAll("import.meta", `(${meta})`), loader: "ts" };
    });
  },
};

/** Hands `use` the entry's exports, a built CLI and a scratch folder, and removes all three afterwards. */
export async function withBundled(entry, use) {
  installMissing();
  const esbuild = await import("esbuild");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-tool-"));
  try {
    await buildCli(path.join(folder, "dist"));
    for (const name of ["package.json", "resources"])
      fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
    const outfile = path.join(folder, "tool.js");
    await esbuild.build({
      entryPoints: [entry],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      mainFields: ["module", "main"],
      plugins: [ownPlaces],
      banner: {
        js: 'import{createRequire as __load}from"node:module";const require=__load(import.meta.url);',
      },
    });
    return await use(await import(pathToFileURL(outfile)), path.join(folder, "dist", "cli.js"), folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
