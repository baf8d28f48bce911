import type { FileChange, Inspection } from "../changes.ts";
import { type FindSecret, findFaults } from "./faults.ts";
import { isDocumentation, isSensitive, isSource } from "./file-kinds.ts";
import { fileName, isLockFile, matchesDeclared } from "./paths.ts";
import { findTampering } from "./tampering.ts";

export interface InspectionInput {
  changes: FileChange[];
  /** The files, folders and globs that the plan lists for the task. */
  declared: string[];
  /** Files of the new tree that could match a declared path. */
  existing: string[];
  checkCommands: string[];
  findSecret: FindSecret;
}

/** Files whose job is to exist. */
const MARKER = /^(?:__init__\.pyi?|py\.typed|\.(?:git)?keep|\.nojekyll)$/;
const THIN_LINES = 3;
const MOST_FAULTS = 100;

/** The output gate: what a task's change shows before any check runs. */
export function inspectChange({
  changes,
  declared,
  existing,
  checkCommands,
  findSecret,
}: InspectionInput): Inspection {
  const touched = changes.flatMap(pathsOf);
  const accountedFor = [...touched, ...existing];
  const isDeclared = (path: string): boolean => declared.some((entry) => matchesDeclared(entry, path));
  const undeclared = changes.filter(
    (change) => !isLockFile(change.path) && !pathsOf(change).some(isDeclared),
  );
  return {
    missing: declared.filter((entry) => !accountedFor.some((path) => matchesDeclared(entry, path))),
    faults: findFaults(changes, declared, findSecret).slice(0, MOST_FAULTS),
    thin: changes.filter(isThin).map((change) => change.path),
    outside: declared.length === 0 ? [] : undeclared.map((change) => change.path),
    tampering: findTampering(changes, declared, checkCommands),
    changesCode: !touched.every(isDocumentation),
    sensitive: changes.filter((change) => pathsOf(change).some(isSensitive)).map((change) => change.path),
  };
}

function pathsOf({ path, from }: FileChange): string[] {
  return from === undefined ? [path] : [from, path];
}

function isThin({ path, status, binary, gitlink, unread, added }: FileChange): boolean {
  if (status !== "added" || binary || gitlink || unread || MARKER.test(fileName(path))) return false;
  const lines = added.filter((line) => line.trim() !== "");
  if (lines.length > THIN_LINES) return false;
  return isSource(path) || /^(?:|\{\}|\[\]|---)$/.test(lines.join("").replace(/\s/g, ""));
}
