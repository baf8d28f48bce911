import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { UserError } from "../core/errors.ts";
import { isImported, type PlanReading, type Problem } from "../core/plan.ts";
import { count, printable, some } from "../core/text.ts";
import { PLAN_LIMITS, tooMany } from "../formats/limits.ts";
import type { Source } from "../formats/markdown.ts";
import { meaningOf } from "../formats/meaning.ts";
import { readPlan } from "../formats/read-plan.ts";
import { readTextFile } from "./text-file.ts";

export interface LoadedPlan extends PlanReading {
  /** The absolute paths of its sources. */
  files: string[];
  /** Absolute paths of the specification, design and other documents that belong to an imported plan. */
  documents: string[];
  /** Those of `files` that hold done marks. */
  marked: string[];
  /** Of the plan's meaning: line endings, bullets, wrapping and positions do not change it. */
  digest: string;
}

export interface LoadOptions {
  independent: boolean;
  /** Which of a Task Master file's lists to read. */
  tag?: string;
}

const MOST_SHOWN = 30;
const natural = new Intl.Collator("en", { numeric: true });

/** `path` is a file, a folder, or a folder's `plan.md`. What is wrong inside the plan is in `problems`. */
export async function loadPlan(path: string, options: LoadOptions): Promise<LoadedPlan> {
  const { files, folder } = await sourcesAt(path);
  if (files.length > PLAN_LIMITS.files) throw new UserError(tooMany("files", PLAN_LIMITS.files));
  const sources: Source[] = [];
  let bytes = 0;
  for (const file of files) {
    const text = await readTextFile(file, PLAN_LIMITS.bytes);
    bytes += Buffer.byteLength(text);
    if (bytes > PLAN_LIMITS.bytes) throw new UserError(tooMany("MiB of text", PLAN_LIMITS.bytes / 2 ** 20));
    sources.push(folder ? { file: relative(folder, file).replaceAll(sep, "/"), text } : { text });
  }
  if (sources.every(({ text }) => !text.trim())) {
    throw new UserError(`The plan ${path} is empty. Write a task in it, such as "- [ ] Add login".`);
  }
  const name = folder ? basename(folder) : parse(path).name;
  const reading = readPlan(sources, { name, independent: options.independent });
  // A plan with no title is named after its file, and a copy under another name means the same.
  const unnamed = (text: string): string => (text === name ? "" : text);
  const { plan } = reading;
  const phases = plan.phases.map((phase) => ({ ...phase, title: unnamed(phase.title) }));
  const hash = createHash("sha256");
  for (const record of meaningOf({ ...plan, title: unnamed(plan.title), goal: unnamed(plan.goal), phases })) {
    hash.update(record);
  }
  const marked = isImported(plan) ? files : [];
  return { ...reading, files, documents: [], marked, digest: hash.digest("hex") };
}

async function sourcesAt(path: string): Promise<{ files: string[]; folder?: string }> {
  const absolute = resolve(path);
  const stats = await stat(absolute).catch(() => undefined);
  if (!stats)
    throw new UserError(
      `The plan ${path} does not exist. Give the path of a Markdown file or of a plan's folder.`,
    );
  if (!stats.isDirectory()) {
    const phases = basename(absolute).toLowerCase() === "plan.md" ? await phaseFiles(dirname(absolute)) : [];
    return { files: [absolute, ...phases], folder: phases.length > 0 ? dirname(absolute) : undefined };
  }
  const names = await markdownIn(absolute);
  const main = names.find((name) => name.toLowerCase() === "plan.md");
  if (!main) {
    const next =
      names.length > 0 ? `Name one of its files instead: ${some(names)}.` : "Name the plan's file instead.";
    throw new UserError(`The folder ${path} has no plan.md. ${next}`);
  }
  return { files: [join(absolute, main), ...(await phaseFiles(absolute))], folder: absolute };
}

async function phaseFiles(folder: string): Promise<string[]> {
  const name = (await namesIn(folder)).find((each) => each.toLowerCase() === "phases");
  return name ? (await markdownIn(join(folder, name))).map((file) => join(folder, name, file)) : [];
}

/** Leaves out hidden files, which editors and macOS put beside the real ones. */
async function markdownIn(folder: string): Promise<string[]> {
  return (await namesIn(folder))
    .filter((name) => /^[^.].*\.(md|markdown)$/i.test(name))
    .sort(natural.compare);
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOTDIR") return [];
    throw new UserError(`Cannot read the folder ${folder}: ${error.message}. Check its permissions.`);
  });
}

/** One `file:line: severity: message` a line, which terminals make clickable. Errors come first. */
export function formatProblems(path: string, problems: readonly Problem[]): string {
  const isFolder =
    problems.some(({ file }) => file) && statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const lines = problems
    .toSorted((one, other) => Number(other.severity === "error") - Number(one.severity === "error"))
    .slice(0, MOST_SHOWN)
    .map(({ file, line, severity, message }) => {
      const source = file ? join(isFolder ? path : dirname(path), file) : path;
      return `${source}${line ? `:${line}` : ""}: ${severity}: ${message}`;
    });
  if (problems.length > MOST_SHOWN)
    lines.push(`… and ${count(problems.length - MOST_SHOWN, "more problem")}.`);
  return printable(lines.join("\n"));
}
