// Which slots are a repository's. They follow it when it is moved, since they may hold unsaved edits. A copy gets its own.
import { hash } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { readJson } from "../files.ts";
import type { Repository } from "../git/repository.ts";

export function digest(text: string): string {
  return hash("sha256", text).slice(0, 12);
}

function poolNamedIn(store: string): string | undefined {
  const name = String(readJson(join(store, "pool.json")));
  return /^[0-9a-f]{12}$/.test(name) ? name : undefined;
}

export function claimPoolFolder(pools: string, { common, store }: Repository): string {
  const ownerFile = (name: string): string => join(pools, name, "owner.json");
  const isAnothers = (name: string): boolean => {
    const owner = readJson<string>(ownerFile(name));
    return typeof owner === "string" && owner !== store && poolNamedIn(owner) === name;
  };
  let name = poolNamedIn(store) ?? digest(common);
  while (isAnothers(name)) name = digest(name + common);
  mkdirSync(join(pools, name), { recursive: true, mode: 0o700 });
  mkdirSync(store, { recursive: true });
  if (poolNamedIn(store) !== name) writeFileAtomic.sync(join(store, "pool.json"), JSON.stringify(name));
  if (readJson(ownerFile(name)) !== store) writeFileAtomic.sync(ownerFile(name), JSON.stringify(store));
  return realpathSync(join(pools, name));
}
