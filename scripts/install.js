// Imports only Node's own modules, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "..");

function readJson(...parts) {
  const file = path.join(...parts);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

function isInstalled(folder) {
  const { packages } = readJson(folder, "package-lock.json");
  return Object.keys(packages[""].devDependencies).every(
    (name) =>
      readJson(folder, "node_modules", name, "package.json")?.version ===
      packages[`node_modules/${name}`].version,
  );
}

/** Installs the development dependencies of a folder, unless they are there at the locked versions. */
export function installMissing(folder = root) {
  if (isInstalled(folder)) return;
  console.error(`Installing the dependencies of ${path.relative(root, folder) || "Stepwell"}…`);
  // `npm ci` would first delete what is there, even under a running build.
  const verb = fs.existsSync(path.join(folder, "node_modules")) ? "install --no-save" : "ci";
  // An outer npm hands its settings down, and those of `install -g` or `pack --dry-run` would undo this one.
  const flags = "--ignore-scripts --include=dev --no-global --no-dry-run --no-audit --no-fund";
  // Its output goes to stderr, because `npm pack` names its tarball on stdout.
  const { status } = spawnSync(`npm ${verb} ${flags}`, { cwd: folder, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`"npm ${verb}" failed in ${folder}. Its output is above.`);
}
