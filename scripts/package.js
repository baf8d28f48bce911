import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { buildExtension } from "./build.js";
import { installMissing, root } from "./install.js";

const SHIPPED = [
  "resources",
  "media",
  "package.nls.json",
  "package.nls.zh-cn.json",
  "README.md",
  "CHANGELOG.md",
  "LICENSE",
];
/** npm's part of the manifest. vsce would read `files` as its own list, and run `scripts`. */
const NPM_ONLY = ["bin", "files", "scripts", "dependencies", "devDependencies"];

/** Builds the extension in the folder `stage`, as it is once installed. `dist/` is not touched. */
export async function stageExtension(stage) {
  await buildExtension(path.join(stage, "dist"));
  const present = await fs.readdir(root);
  for (const name of SHIPPED.filter((each) => present.includes(each))) {
    await fs.cp(path.join(root, name), path.join(stage, name), { recursive: true });
  }
  const manifest = JSON.parse(await fs.readFile(path.join(root, "package.json"), "utf8"));
  for (const field of NPM_ONLY) delete manifest[field];
  // npm would show the placeholder as it is.
  manifest.description = "%description%";
  await fs.writeFile(path.join(stage, "package.json"), JSON.stringify(manifest, null, 2));
  return manifest;
}

/** Builds the extension and writes it to `file`. */
export async function packageExtension(file = path.join(root, "stepwell.vsix")) {
  const stage = await fs.mkdtemp(path.join(os.tmpdir(), "stepwell-vsix-"));
  try {
    const manifest = await stageExtension(stage);
    // The stage holds only what ships. Without this file vsce warns that nothing was left out.
    await fs.writeFile(path.join(stage, ".vscodeignore"), "");

    const { createVSIX } = await import("@vscode/vsce");
    await createVSIX({
      cwd: stage,
      packagePath: path.resolve(file),
      dependencies: false,
      allowMissingRepository: true,
      // The README's links can be made absolute only if the manifest says where the repository is.
      rewriteRelativeLinks: manifest.repository !== undefined,
    });
    return path.resolve(file);
  } finally {
    await fs.rm(stage, { recursive: true, force: true });
  }
}

if ((await fs.realpath(process.argv[1] ?? "").catch(() => "")) === import.meta.filename) {
  installMissing();
  await packageExtension(process.argv[2]);
}
