import fs from "node:fs";
import path from "node:path";
import { defaultOptions, Liquid, LiquidError } from "liquidjs";
import type { Anchor } from "../core/anchor.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { clip, codeBlock, codeSpan } from "../core/text.ts";

export const LARGEST_TEMPLATE = 2 ** 20;
/** Characters and list items that one prompt may make on the way. */
const MOST_RENDERED = 20_000_000;

/** Why a result went back. */
export interface Correction {
  problem: string;
  /** The result as it was given, for an agent that has no memory of it. */
  rejected?: string;
}

/** With a `resultFile` the agent is told to write there, and without one to call `submit_result`. */
export interface Prompts {
  brief(anchor: Anchor, resultFile?: string): string;
  correction(anchor: Anchor, correction: Correction, resultFile?: string): string;
}

/** The first folder that has a template wins, so a project can override a role or just one part. */
export function createPrompts(folders: string[]): Prompts {
  let liquid: Liquid | undefined;

  function render(template: string, scope: object): string {
    liquid ??= createLiquid(folders);
    try {
      return `${String(liquid.renderFileSync(template, scope)).trim()}\n`;
    } catch (error) {
      // Parsed templates are cached; forget them so that the mended file is read.
      liquid = undefined;
      throw brokenTemplate(template, error, folders);
    }
  }

  return {
    brief: (anchor, resultFile) => render(anchor.role, { ...anchor, resultFile }),
    correction: (anchor, { problem, rejected }, resultFile) =>
      render("parts/correction", { ...anchor, resultFile, problem, rejected: clip(rejected ?? "", 8000) }),
  };
}

function createLiquid(folders: string[]): Liquid {
  const liquid = new Liquid({
    root: folders,
    fs: { ...defaultOptions.fs, readFileSync: readTemplate },
    extname: ".md",
    relativeReference: false,
    cache: true,
    strictVariables: true,
    strictFilters: true,
    // An anchor's optional fields can be tested, though not printed, when absent.
    lenientIf: true,
    jsTruthy: true,
    // A line that holds only a tag leaves no line behind.
    trimTagRight: true,
    greedy: false,
    renderLimit: 10_000,
    memoryLimit: MOST_RENDERED,
  });
  liquid.registerFilter("fence", fence);
  liquid.registerFilter("code", (value: unknown) => [value].flat().map(code).join(", "));
  liquid.registerFilter("bullets", (items: unknown) =>
    [items]
      .flat()
      .map((item) => `- ${String(item).replaceAll("\n", "\n  ")}`)
      .join("\n"),
  );
  return liquid;
}

function readTemplate(file: string): string {
  if (fs.statSync(file).size > LARGEST_TEMPLATE)
    throw new Error(`${file} is larger than ${LARGEST_TEMPLATE / 2 ** 20} MiB. Shorten it.`);
  return fs.readFileSync(file, "utf8");
}

function fence(value: unknown): string {
  return codeBlock(String(value).replace(/^\n+/, "").trimEnd());
}

function code(value: unknown): string {
  return codeSpan(String(value).replace(/[\r\n]+/g, " "));
}

function brokenTemplate(template: string, error: unknown, folders: string[]): UserError {
  if (!LiquidError.is(error)) {
    return new UserError(`The prompt template ${template}.md cannot be read: ${messageOf(error)}`);
  }
  const file = error.token.file ?? fileHolding(error.token.input, folders) ?? `${template}.md`;
  const [line] = error.token.getPosition();
  const cause = error.message.replace(/, (file|line):.*$/s, "");
  return new UserError(
    `The prompt template ${file}, line ${line}, is broken: ${cause}. Mend it, or delete it to use the built-in one.`,
  );
}

/** For an undefined variable, Liquid knows the template's text but not its name. */
function fileHolding(text: string, folders: string[]): string | undefined {
  return folders
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .find((file) => fs.statSync(file).size <= LARGEST_TEMPLATE && readTemplate(file) === text);
}
