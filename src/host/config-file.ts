import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import leven from "leven";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { jsonExcess } from "../formats/json-limits.ts";
import { CONFIG_SCHEMA, type Config } from "./config-schema.ts";
import { CONFIG_PATH } from "./project-folder.ts";
import { readTextFile } from "./text-file.ts";

export const LARGEST_CONFIG = 2 ** 20;
const MOST_SHOWN = 10;
/** Each tells one form of a setting from the others. */
const FORM_KEYS = ["command", "acp", "preset", "editor", "url"];

type Path = (string | number)[];
type Issue = z.core.$ZodIssue;

export interface ConfigFile {
  config: Config;
  /** "file:line" of a setting, to begin a message about it. */
  where(...path: Path): string;
}

/** A project with no config file has an empty config. */
export async function readConfig(root: string): Promise<ConfigFile> {
  const file = join(root, CONFIG_PATH);
  return parseConfig(existsSync(file) ? await readTextFile(file, LARGEST_CONFIG) : "");
}

export function parseConfig(text: string): ConfigFile {
  const at = (offset: number): string => `${CONFIG_PATH}:${text.slice(0, offset).split(/\r\n?|\n/).length}`;
  const excess = jsonExcess(text);
  if (excess) throw new UserError(`${CONFIG_PATH} ${excess}. Look for brackets that are not closed.`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/(?<=.)[A-Z]/g, " $&")
      .toLowerCase();
    throw new UserError(
      `${at(errors[0].offset)}: This is not valid JSON (${cause}). Check the commas, brackets, backslashes and straight double quotes on this line and the one before.`,
    );
  }
  const repeated = tree && repeatedKey(tree);
  if (repeated)
    throw new UserError(printable(`${at(repeated.offset)}: "${repeated.value}" is set twice. Keep one.`));
  const where = (...path: Path): string => {
    const node = tree && findNodeAtLocation(tree, path);
    return node || path.length === 0 ? at(node?.offset ?? 0) : where(...path.slice(0, -1));
  };
  const result = CONFIG_SCHEMA.safeParse(tree ? getNodeValue(tree) : {});
  if (result.success) return { config: result.data, where };
  // What else a newer version holds is no mistake of the user's.
  const newer = result.error.issues.filter((issue) => issue.path[0] === "version");
  const mistakes = (newer.length > 0 ? newer : result.error.issues).flatMap((issue) => explain(issue, []));
  const lines = mistakes.slice(0, MOST_SHOWN).map(({ path, message }) => `${where(...path)}: ${message}`);
  throw new UserError(printable(lines.join("\n")));
}

function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}

function explain(issue: Issue, above: Path): { path: Path; message: string }[] {
  const path = [...above, ...(issue.path as Path)];
  const name = (of: Path): string => (of.length > 0 ? `"${toDotPath(of)}"` : "The file");
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(CONFIG_SCHEMA, path);
    return issue.keys.map((key) => {
      const near = closest(key, known);
      const fix = near ? `Did you mean "${near}"?` : `Remove it, or use one of: ${known.join(", ")}.`;
      return { path: [...path, key], message: `${name([...path, key])} is not a setting. ${fix}` };
    });
  }
  if (issue.code === "invalid_union") {
    // The form that was meant is the one whose type and required keys are there.
    const meant = issue.errors.filter((issues) => !issues.some(isOtherForm));
    if (meant.length === 1) return meant.flat().flatMap((inner) => explain(inner, path));
  }
  return [{ path, message: `${name(path)} ${requirement(issue)}.` }];
}

function isOtherForm(issue: Issue): boolean {
  if (issue.code === "unrecognized_keys") return issue.keys.some((key) => FORM_KEYS.includes(key));
  return issue.code === "invalid_type" && issue.path.length === 0;
}

function requirement(issue: Issue): string {
  if (issue.message.startsWith("must ")) return issue.message;
  const kinds: Record<string, string> = {
    int: "a whole number",
    number: "a number, without quotes",
    boolean: "true or false, without quotes",
    string: "text in double quotes",
    array: "a list in [ ]",
  };
  switch (issue.code) {
    case "invalid_type":
      return `must be ${kinds[issue.expected] ?? "an object in { }"}`;
    case "invalid_key":
      return issue.issues[0] ? requirement(issue.issues[0]) : "has a name that is not valid";
    case "invalid_value":
      return `must be one of: ${issue.values.join(", ")}`;
    case "too_small":
      return issue.origin === "array"
        ? "must not be empty"
        : `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return `is not valid: ${issue.message}`;
  }
}

function keysAt(schema: unknown, path: Path): string[] {
  const [step, ...rest] = path;
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return step === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[step], rest);
}

/** The known name that a slip of the hand would turn into this one. */
export function closest(written: string, known: readonly string[]): string | undefined {
  const distance = (name: string): number => leven(written.toLowerCase(), name.toLowerCase());
  return known
    .filter((name) => name !== written && distance(name) <= 2)
    .sort((one, other) => distance(one) - distance(other))[0];
}
