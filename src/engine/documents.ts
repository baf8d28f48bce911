// The run's documents in the user's checkout. They are views of the journal, so losing one loses nothing.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { UserError } from "../core/errors.ts";
import type { Research } from "../core/intake.ts";
import { translator } from "../core/language.ts";
import type { State, Unit } from "../core/state.ts";
import {
  degradedBatch,
  degradedEvidence,
  degradedReview,
  researchDocuments,
} from "../core/views/documents.ts";
import { renderReport } from "../core/views/report.ts";
import { linkOnTheWay } from "../host/links.ts";
import type { RunFolder } from "../host/run-folder.ts";

const IGNORE = "../.gitignore";

/** A repository can ship a link at any of these names, to have a file elsewhere overwritten. */
export function refuseLinkedDocument(folder: RunFolder, name: string): void {
  const root = resolve(folder.documents, "../../..");
  const link = [name, IGNORE].map((each) => linkOnTheWay(root, join(folder.documents, each))).find(Boolean);
  if (link)
    throw new UserError(
      `${link} is a symbolic link, and Stepwell writes a run's documents through none. Remove it.`,
    );
}

/** Makes its folder, which ignores itself in git. */
function documentPath(folder: RunFolder, name: string): string {
  const [path, ignore] = [join(folder.documents, name), join(folder.documents, IGNORE)];
  refuseLinkedDocument(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
  return path;
}

export async function writeDocument(folder: RunFolder, name: string, text: string): Promise<string> {
  const path = documentPath(folder, name);
  await writeFileAtomic(path, text, { fsync: false });
  return path;
}

/** Once for people and once for agents. At once, since the next step's agent is about to read them. */
export function writeResearch(folder: RunFolder, state: State, research: Research): void {
  for (const [name, text] of Object.entries(researchDocuments(translator(state), research))) {
    for (const path of [
      documentPath(folder, `research/${name}.md`),
      join(folder.context, "research", `${name}.md`),
    ]) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
  }
}

function degradedUnits(state: State): Unit[] {
  return [...state.units.values()].filter((unit) => unit.degradedReason || unit.kind === "whole");
}

/** Written before any edit in degraded mode. */
export async function writeDegradedRecords(folder: RunFolder, state: State): Promise<void> {
  await writeDocument(
    folder,
    "degraded-evidence.md",
    degradedEvidence(translator(state), degradedUnits(state)),
  );
  await writeDocument(folder, "degraded-batch.md", degradedBatch(translator(state), degradedUnits(state)));
}

export async function writeReport(
  folder: RunFolder,
  state: State,
): Promise<{ path: string; markdown: string }> {
  const markdown = renderReport(state);
  const degraded = degradedUnits(state).filter((unit) => unit.attempts > 0);
  if (degraded.length > 0)
    await writeDocument(folder, "degraded-review.md", degradedReview(translator(state), degraded));
  return { path: await writeDocument(folder, "report.md", markdown), markdown };
}
