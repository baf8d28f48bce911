// Where a plan's files are: its sources, and the documents that its tool keeps beside them.

import { statSync } from "node:fs";
import { lstat, readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { some } from "../core/text.ts";

/** Where a folder's plan may be, best first. Spec Kit's `plan.md` is a design, so `tasks.md` comes before it. */
const IN_FOLDER = [
  "tasks.md",
  "plan.md",
  "tasks.json",
  "tasks/tasks.json",
  "prd.json",
  "fix_plan.md",
  "@fix_plan.md",
  "PRD.md",
  ".gsd/state.json",
  ".taskmaster/tasks/tasks.json",
  ".ralph/fix_plan.md",
];

/** From the plan's folder, most useful first. A name that ends in a slash stands for all the files below it. */
const DOCUMENTS: Record<string, string[]> = {
  speckit: [
    "spec.md",
    "plan.md",
    "../../.specify/memory/constitution.md",
    "../../memory/constitution.md",
    "data-model.md",
    "research.md",
    "quickstart.md",
    "contracts/",
  ],
  kiro: ["requirements.md", "bugfix.md", "design.md", "../../steering/"],
  openspec: ["proposal.md", "design.md", "../../project.md", "specs/"],
  taskmaster: ["../docs/", "../scripts/prd.txt"],
  ralph: ["SPEC.md", "progress.txt", "specs/"],
  gsd: ["plan.md", "phases/", "research/"],
};
const DOCUMENT = /^[^.].*\.(?:md|markdown|txt|json|ya?ml|graphql|proto|sql|ts)$/i;
/** Only from where its tool puts it are the folders above a plan known to belong to it. */
const USUAL_PLACE = /[\\/](?:(?:specs|changes)[\\/][^\\/]+|tasks)[\\/]tasks\.\w+$/;
const DOCUMENT_LIMITS = { files: 40, each: 2 ** 19, all: 2 ** 21, depth: 3 };

/** `folder` is set for a plan in several Markdown files. `shown` is the path for messages. */
export async function sourcesAt(path: string, shown: string): Promise<{ files: string[]; folder?: string }> {
  const absolute = resolve(path);
  const stats = await stat(absolute).catch(() => undefined);
  if (!stats)
    throw new UserError(`The plan ${shown} does not exist. Give the path of a plan's file or folder.`);
  const main = stats.isDirectory() ? await planIn(absolute, shown) : absolute;
  if (basename(main).toLowerCase() !== "plan.md") return { files: [main] };
  const folder = dirname(main);
  // gsd-lite's Markdown is free text. The tasks are in its state.
  const state = basename(folder) === ".gsd" && (await fileAt(folder, "state.json"));
  if (state) return { files: [state] };
  const phases = await phaseFiles(folder);
  return { files: [main, ...phases], folder: phases.length > 0 || stats.isDirectory() ? folder : undefined };
}

async function planIn(folder: string, shown: string): Promise<string> {
  const first =
    basename(folder) === ".gsd" ? ["state.json"] : (await phaseFiles(folder)).length > 0 ? ["plan.md"] : [];
  for (const name of [...first, ...IN_FOLDER]) {
    const file = await fileAt(folder, name);
    if (file) return file;
  }
  const names = await markdownIn(folder);
  const next =
    names.length > 0 ? `Name one of its files instead: ${some(names)}.` : "Name the plan's file instead.";
  throw new UserError(`The folder ${shown} has no plan.md, tasks.md, tasks.json or prd.json. ${next}`);
}

/** The file's name may be in any letter case. */
async function fileAt(folder: string, path: string): Promise<string | undefined> {
  const parent = join(folder, dirname(path));
  const name = (await namesIn(parent)).find((each) => each.toLowerCase() === basename(path).toLowerCase());
  return name && join(parent, name);
}

/** The `plan.md` of which a file is a phase, else the file itself. */
export async function planOfFile(file: string): Promise<string> {
  const folder = dirname(file);
  return (basename(folder).toLowerCase() === "phases" && (await fileAt(dirname(folder), "plan.md"))) || file;
}

export async function phaseFiles(folder: string): Promise<string[]> {
  const phases = await fileAt(folder, "phases");
  return phases ? (await markdownIn(phases)).map((file) => join(phases, file)) : [];
}

/** Leaves out hidden files, which editors and macOS put beside the real ones. */
async function markdownIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).filter((name) => /^[^.].*\.(md|markdown)$/i.test(name));
}

async function namesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOTDIR" || error.code === "ENOENT") return [];
    throw new UserError(`Cannot read the folder ${folder}: ${error.message}. Check its permissions.`);
  });
  // Not made in advance, since the first takes milliseconds that every start would pay.
  return names.sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** `skipped` are those past the limits. */
export async function documentsOf(
  format: string,
  main: string,
): Promise<{ documents: string[]; skipped: string[] }> {
  const found: { documents: string[]; skipped: string[] } = { documents: [], skipped: [] };
  let bytes = 0;
  const add = async (path: string, depth: number): Promise<void> => {
    // A link could lead out of the project, to a file that no agent should be handed.
    const stats = await lstat(path).catch(() => undefined);
    if (stats?.isDirectory() && depth < DOCUMENT_LIMITS.depth) {
      for (const name of await namesIn(path))
        if (!name.startsWith(".")) await add(join(path, name), depth + 1);
    } else if (stats?.isFile() && path !== main && DOCUMENT.test(basename(path))) {
      const { files, each, all } = DOCUMENT_LIMITS;
      const fits = found.documents.length < files && stats.size <= each && bytes + stats.size <= all;
      found[fits ? "documents" : "skipped"].push(path);
      if (fits) bytes += stats.size;
    }
  };
  for (const name of DOCUMENTS[format] ?? []) {
    // Beside a `tasks` folder that is not Task Master's own, `docs` is the whole project's.
    const foreign = name === "../docs/" && !main.includes(".taskmaster");
    if (!name.startsWith("../") || (USUAL_PLACE.test(main) && !foreign))
      await add(resolve(main, "..", name), 0);
  }
  return found;
}

/** `path` is a plan's file or its folder. */
export function planFolder(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
}
