import type { FileChange } from "../../src/core/changes.ts";
import { unmatched } from "../../src/core/inspection/source-lines.ts";
import { needsWholeText } from "../../src/core/inspection/tampering.ts";

/** The change that git would report between two texts of a file. Undefined is no file. */
export function fileChange(
  path: string,
  before: string | undefined,
  after: string | undefined,
  from?: string,
): FileChange {
  const [old, now] = [before ? before.split("\n") : [], after ? after.split("\n") : []];
  return {
    path,
    from,
    status: from ? "renamed" : before === undefined ? "added" : after === undefined ? "deleted" : "modified",
    gitlink: false,
    binary: false,
    added: unmatched(now, old, String),
    removed: unmatched(old, now, String),
    ...(needsWholeText(path) ? { before, after } : {}),
  };
}
