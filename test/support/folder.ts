import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** A folder with these files, removed when the test ends. A file that starts with `#!` is executable. */
export function folderWith(files: Record<string, string | Uint8Array> = {}): string {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-test-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
  return root;
}

/** An environment whose PATH holds only these programs, each of which fails if it is started. */
export function envWith(...programs: string[]): NodeJS.ProcessEnv {
  const extension = process.platform === "win32" ? ".cmd" : "";
  return {
    PATH: folderWith(Object.fromEntries(programs.map((name) => [name + extension, "#!/bin/sh\nexit 9\n"]))),
  };
}

export function filesUnder(folder) {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}
