import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { buildCli } from "../../scripts/build.js";

const root = path.resolve(import.meta.dirname, "../..");
const SOURCES = ["src", "resources", "scripts/build.js", "package.json", "package-lock.json"];
const DAY_MS = 24 * 60 * 60 * 1000;

// Outside the checkout, or a module missing from the bundle would be found in its node_modules.
const cache = path.join(os.tmpdir(), `stepwell-installed-${process.getuid?.() ?? "cli"}`);

function filesUnder(file: string): string[] {
  if (!fs.statSync(file).isDirectory()) return [file];
  return fs
    .readdirSync(file)
    .sort()
    .flatMap((name) => filesUnder(path.join(file, name)));
}

function digestOfSources(): string {
  const hash = createHash("sha256");
  for (const file of SOURCES.flatMap((source) => filesUnder(path.join(root, source)))) {
    hash.update(`${path.relative(root, file)}\0`).update(fs.readFileSync(file));
  }
  return hash.digest("hex").slice(0, 16);
}

function removeOldInstalls(): void {
  for (const name of fs.readdirSync(cache)) {
    const changed = fs.statSync(path.join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changed > DAY_MS) fs.rmSync(path.join(cache, name), { recursive: true, force: true });
  }
}

/** Packs a copy of the package, so that dist/ is neither read nor written, and installs the tarball. */
async function packAndInstall(work: string): Promise<string> {
  const [stage, prefix] = [path.join(work, "package"), path.join(work, "prefix")];
  fs.cpSync(path.join(root, "resources"), path.join(stage, "resources"), { recursive: true });
  const manifest = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  await buildCli(path.join(stage, "dist"));
  const npm = execa({ cwd: stage, env: { npm_config_cache: path.join(work, "npm-cache") } });
  const { stdout } = await npm("npm", ["pack", "--json"]);
  const tarball = path.join(stage, JSON.parse(stdout)[0].filename);
  await npm("npm", ["install", "--offline", "--no-audit", "--no-save", "--prefix", prefix, tarball]);
  return prefix;
}

async function install(): Promise<string> {
  const prefix = path.join(cache, digestOfSources());
  const bin = path.join(
    prefix,
    "node_modules",
    ".bin",
    process.platform === "win32" ? "stepwell.cmd" : "stepwell",
  );
  if (fs.existsSync(bin)) {
    fs.utimesSync(prefix, new Date(), new Date());
    return bin;
  }
  fs.mkdirSync(cache, { recursive: true });
  removeOldInstalls();
  const work = fs.mkdtempSync(path.join(cache, "work-"));
  try {
    fs.renameSync(await packAndInstall(work), prefix);
  } catch (error) {
    // Another test file may have installed the same sources first.
    if (!fs.existsSync(bin)) throw error;
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
  }
  return bin;
}

let installed: Promise<string> | undefined;

/** The `stepwell` bin as a user gets it, from `npm pack` and `npm install`. It is cached by its sources. */
export function installedCli(): Promise<string> {
  installed ??= install();
  return installed;
}
