import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import * as z from "zod";
import { UserError } from "../core/errors.ts";
import type { PlanReading } from "../core/plan.ts";
import { some } from "../core/text.ts";
import { PLAN_LIMITS, tooMany } from "../formats/limits.ts";
import type { Source } from "../formats/markdown.ts";
import { meaningOf } from "../formats/meaning.ts";
import { readPlan } from "../formats/read-plan.ts";
import { documentsOf, phaseFiles, planFolder, sourcesAt } from "./plan-files.ts";
import { shown } from "./plan-problems.ts";
import { readTextFile } from "./text-file.ts";

export interface LoadedPlan extends PlanReading {
  /** The absolute paths of its sources. */
  files: string[];
  /** What was read of each. */
  sources: Source[];
  /** Absolute paths of the specification, design and other documents that belong to an imported plan. */
  documents: string[];
  /** Those of `files` that hold done marks. */
  marked: string[];
  /** The Task Master tag that was read, which write-back needs. */
  tag?: string;
  /** Of the plan's meaning: line endings, bullets, wrapping and positions do not change it. */
  digest: string;
}

export interface LoadOptions {
  independent: boolean;
  /** Which of a Task Master file's lists to read. */
  tag?: string;
  /** An editor's texts, by absolute path, to read in place of the disk's. */
  unsaved?: ReadonlyMap<string, string>;
}

export type LoadPlan = typeof loadPlan;

/** A file with such a name says nothing of its plan, which is named after its folder. */
const USUAL_NAME = /^(?:tasks|prd|state|@?fix_plan)$/i;
const TOOL_FOLDER = /^(?:tasks|scripts|\.?ralph|\.taskmaster|\.gsd)$/;
const TaskMasterState = z.object({ currentTag: z.string() });

/** `path` is a plan's file or its folder. What is wrong inside the plan is in `problems`. */
export async function loadPlan(
  path: string,
  { independent, tag, unsaved }: LoadOptions,
): Promise<LoadedPlan> {
  const { files, folder } =
    unsaved?.has(path) && !existsSync(path) ? { files: [path] } : await sourcesAt(path, shown(path));
  const main = files[0] as string;
  const sources = await readSources(files, folder, unsaved);
  if (sources.every(({ text }) => !text.trim()))
    throw new UserError(`The plan ${shown(path)} is empty. Write a task in it, such as "- [ ] Add login".`);
  const name = folder ? basename(folder) : nameOf(main);
  const state = basename(main) === "tasks.json" ? await textIfAny(join(main, "../../state.json")) : undefined;
  const { marked, ...reading } = readPlan(sources, {
    name,
    independent,
    tag,
    path: main.replaceAll(sep, "/"),
    beside: await textsBeside(main),
    currentTag: TaskMasterState.safeParse(parseJson(state ?? "")).data?.currentTag,
  });
  const { plan, problems } = reading;
  const { documents, skipped } = await documentsOf(plan.format, main);
  if (skipped.length > 0) {
    const message = `The plan's documents are too many or too large, so agents are not pointed to ${some(skipped.map(shown))}.`;
    problems.push({ severity: "warning", message });
  }
  // A problem must name its file, where the path that was given does not.
  if (!folder && main !== resolve(path)) {
    const file = relative(planFolder(path), main).replaceAll(sep, "/");
    for (const problem of problems) problem.file = file;
  }
  // A plan with no title is named after its file, and a copy under another name means the same.
  const unnamed = (text: string): string => (text === name ? "" : text);
  const phases = plan.phases.map((phase) => ({ ...phase, title: unnamed(phase.title) }));
  const hash = createHash("sha256");
  for (const record of meaningOf({ ...plan, title: unnamed(plan.title), goal: unnamed(plan.goal), phases })) {
    hash.update(record);
  }
  return {
    ...reading,
    files,
    sources,
    documents,
    marked: files.filter((_, index) => marked.includes(sources[index]?.file)),
    digest: hash.digest("hex"),
  };
}

async function readSources(
  files: readonly string[],
  folder: string | undefined,
  unsaved: LoadOptions["unsaved"],
): Promise<Source[]> {
  if (files.length > PLAN_LIMITS.files) throw new UserError(tooMany("files", PLAN_LIMITS.files));
  const sources: Source[] = [];
  let bytes = 0;
  for (const file of files) {
    const text = unsaved?.get(file) ?? (await readTextFile(shown(file), PLAN_LIMITS.bytes));
    bytes += Buffer.byteLength(text);
    if (bytes > PLAN_LIMITS.bytes) throw new UserError(tooMany("MiB of text", PLAN_LIMITS.bytes / 2 ** 20));
    sources.push(folder ? { file: relative(folder, file).replaceAll(sep, "/"), text } : { text });
  }
  return sources;
}

/** The neighbours whose text goes into the plan itself. */
async function textsBeside(main: string): Promise<Map<string, string>> {
  const folder = dirname(main);
  const at = (...names: string[]): string[] => names.map((name) => join(folder, name));
  const files = /^tasks\.md$/i.test(basename(main))
    ? at("spec.md", "requirements.md", "proposal.md")
    : basename(main) === "state.json"
      ? [...at("plan.md", "research/SUMMARY.md"), ...(await phaseFiles(folder))]
      : [];
  const texts = new Map<string, string>();
  for (const file of files) {
    const text = await textIfAny(file);
    if (text !== undefined) texts.set(relative(folder, file).replaceAll(sep, "/"), text);
  }
  return texts;
}

async function textIfAny(file: string): Promise<string | undefined> {
  return existsSync(file) ? readTextFile(shown(file), PLAN_LIMITS.bytes) : undefined;
}

function nameOf(file: string): string {
  const { name, dir } = parse(file);
  const folder = USUAL_NAME.test(name) && dir.split(sep).findLast((each) => !TOOL_FOLDER.test(each));
  return folder || name;
}
