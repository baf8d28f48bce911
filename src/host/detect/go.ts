import type { Findings, Folder } from "./folder.ts";

/** No set-up: `go mod download` may write go.mod, and the checks fetch into a cache that all slots share. */
export async function detectGo(folder: Folder): Promise<Findings | undefined> {
  if (!(await folder.has("go.mod"))) return undefined;
  return {
    checks: [{ command: "go vet ./..." }, { command: "go test ./..." }],
    relock: [{ file: "go.sum", command: "go mod tidy" }],
  };
}
