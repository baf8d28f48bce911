import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import ignore from "ignore";
import { parse as parseToml } from "smol-toml";
import type { Commands, Settings } from "../../core/settings.ts";
import { readTextFile } from "../text-file.ts";

const LARGEST_MANIFEST = 4 * 2 ** 20;

/** What one tool chain contributes. */
export interface Findings extends Partial<Omit<Commands, "teardown">> {
  profile?: Settings["profile"];
}

export type Detector = (folder: Folder) => Promise<Findings | undefined>;

/** A project's files, as detection sees them: one that cannot be read or parsed says nothing. */
export class Folder {
  constructor(
    readonly path: string,
    readonly windows = process.platform === "win32",
    /** The top of the repository, for a project in a subfolder. */
    readonly top?: Folder,
  ) {}

  async has(name: string): Promise<boolean> {
    return (await this.mode(name)) !== undefined;
  }

  async mode(name: string): Promise<number | undefined> {
    return (await stat(join(this.path, name)).catch(() => undefined))?.mode;
  }

  async existing(names: readonly string[]): Promise<string[]> {
    const found = await Promise.all(names.map((name) => this.has(name)));
    return names.filter((_, index) => found[index]);
  }

  /** A lock file that git ignores is in the user's folder only, so a slot cannot install from it. */
  async hasLock(name: string): Promise<boolean> {
    return (
      (await this.has(name)) &&
      !ignore()
        .add(await this.text(".gitignore"))
        .ignores(name)
    );
  }

  async list(name: string): Promise<string[]> {
    return (await readdir(join(this.path, name)).catch(() => [])).sort();
  }

  text(name: string): Promise<string> {
    return readTextFile(join(this.path, name), LARGEST_MANIFEST).catch(() => "");
  }

  /** Undefined for a file that is not JSON. */
  json(name: string): Promise<unknown> {
    return this.text(name)
      .then(JSON.parse)
      .catch(() => undefined);
  }

  toml(name: string): Promise<unknown> {
    return this.text(name)
      .then(parseToml)
      .catch(() => undefined);
  }
}

/** The value under these keys, in data of any shape. */
export function at(data: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (value, key) => (Object.hasOwn(table(value), key) ? table(value)[key] : undefined),
    data,
  );
}

export function table(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];
}
