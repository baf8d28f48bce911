import type { Findings, Folder } from "./folder.ts";

/** No set-up: the check fetches into a cache that all slots share. */
export async function detectCargo(folder: Folder): Promise<Findings | undefined> {
  if (!(await folder.has("Cargo.toml"))) return undefined;
  const locked = await folder.hasLock("Cargo.lock");
  return {
    checks: [{ command: `cargo test --workspace${locked ? " --locked" : ""}` }],
    relock: locked ? [{ file: "Cargo.lock", command: "cargo update --workspace" }] : [],
  };
}
