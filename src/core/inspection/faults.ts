/** Reasons to refuse a change outright. A message names the file, and never quotes it. */
import { CHANGE_LIMITS, type FileChange } from "../changes.ts";
import { isTestData } from "./file-kinds.ts";
import { fileName, matchesDeclared } from "./paths.ts";
import { unmatched } from "./source-lines.ts";

export type FindSecret = (line: string) => string | undefined;

/** Not `=======`, which also underlines a heading. */
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: [^<>]|\r?$)/;
/** Of any project in the repository, and without regard to case, as on macOS and Windows. */
const OWN_SETTINGS = /(?:^|\/)\.stepwell\/(?:config\.json$|prompts\/)/i;
const ENV_FILE = /^\.env(?:[._-].+)?$|\.env$/i;
const ENV_TEMPLATE = /example|sample|template|tmpl|tpl|dist|defaults?|schema|\.(?:[cm]?[jt]s|md)$/i;
const ENV_VALUE = /^\s*(?:export\s+)?[\w.]+\s*=\s*["']?([^\s"'#]+)/;
const NO_VALUE = /^(?:[<$]|your|change[_-]?me|replace|todo|placeholder|example|x{3}|\*{3}|\.{3})/i;
const TOO_LARGE = `takes the change past ${CHANGE_LIMITS.bytes / 2 ** 20} MiB or ${CHANGE_LIMITS.lines} lines of text, or ${CHANGE_LIMITS.binaryBytes / 2 ** 20} MiB of binary files, and was not kept. If it is generated, have git ignore it`;

export function findFaults(changes: FileChange[], declared: string[], findSecret: FindSecret): string[] {
  const submodules =
    changes.find((change) => change.path === ".gitmodules")?.added.map((line) => line.trim()) ?? [];
  return changes.flatMap((change) => {
    const { path } = change;
    const faults: string[] = [];
    if (change.gitlink && change.status === "added" && !submodules.includes(`path = ${path}`)) {
      faults.push(`${path} is a nested git repository`);
    }
    if (change.unread) faults.push(`${path} ${TOO_LARGE}`);
    if (hasConflictMarkers(change)) faults.push(`${path} has conflict markers`);
    const secret = addedSecret(change, findSecret);
    if (secret) faults.push(`${path} adds a secret (${secret})`);
    else if (addsEnvFile(change)) faults.push(`${path} is an environment file with real values`);
    for (const touched of new Set([change.from ?? path, path])) {
      const listed = (entry: string): boolean =>
        entry.includes(".stepwell") && matchesDeclared(entry, touched);
      if (OWN_SETTINGS.test(touched) && !declared.some(listed)) {
        faults.push(`${touched} holds Stepwell's own settings, and the plan does not list it for this task`);
      }
    }
    return faults;
  });
}

/** Such a file, or one that was too large to search, is left out even of saved, unfinished work. */
export function holdsSecret(change: FileChange, findSecret: FindSecret): boolean {
  return !!change.unread || addedSecret(change, findSecret) !== undefined || addsEnvFile(change);
}

function hasConflictMarkers({ path, added }: FileChange): boolean {
  const mayQuoteThem = /\.(?:patch|diff)$/.test(path) || (isTestData(path) && /conflict|merge/i.test(path));
  return !mayQuoteThem && added.some((line) => CONFLICT_MARKER.test(line));
}

function addedSecret(change: FileChange, findSecret: FindSecret): string | undefined {
  const { added, removed } = change.strings ? suspectStrings(change.strings, findSecret) : change;
  // A line that only moved was not added by this task.
  const lines = unmatched(added, removed, (line) => line.trim());
  if (change.status === "added" || change.status === "renamed") lines.push(change.path);
  for (const [at, line] of lines.entries()) {
    const kind = findSecret(line);
    // Documentation shows a key's header above "..." or a placeholder.
    const isEmptyKey =
      line.trimEnd().endsWith("KEY-----") &&
      /\.{3}|…|[<[{]|your|-----END/i.test(lines[at + 1] ?? "") &&
      !/[\w+/]{60}/.test(line + lines[at + 1]);
    if (kind && !isEmptyKey) return kind;
  }
  return undefined;
}

/** Only these are gathered, since a large file has millions. A program that parses keys holds a key's bare header. */
function suspectStrings(
  { added, removed }: NonNullable<FileChange["strings"]>,
  findSecret: FindSecret,
): Pick<FileChange, "added" | "removed"> {
  const among = (runs: Iterable<string>): string[] => {
    const suspects = new Set<string>();
    for (const run of runs) if (findSecret(run) && !/^[^\n]*KEY-----\s*$/.test(run)) suspects.add(run);
    return [...suspects];
  };
  const found = among(added());
  return { added: found, removed: found.length > 0 ? among(removed()) : [] };
}

function addsEnvFile({ path, status, added }: FileChange): boolean {
  const name = fileName(path);
  if (
    status !== "added" ||
    !ENV_FILE.test(name) ||
    ENV_TEMPLATE.test(name) ||
    /fixtures?\/|testdata\//.test(path)
  )
    return false;
  return added.some((line) => {
    const value = ENV_VALUE.exec(line)?.[1];
    return value !== undefined && !NO_VALUE.test(value);
  });
}
