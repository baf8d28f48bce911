// JSON with the place of each value, for messages and for changing a mark and nothing else.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import * as z from "zod";
import { oneLine, printable } from "../../core/text.ts";
import { jsonExcess } from "../json-limits.ts";
import { PLAN_LIMITS, Refusal, tooMany } from "../limits.ts";
import type { Mark } from "./draft.ts";

export const Id = z.union([z.string(), z.number()]).transform((id) => printable(String(id)).trim());
/** Agents write these fields as text, as a list or as an object. */
export const Prose = z.unknown().optional().transform(proseOf);

function proseOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((entry) => `- ${proseOf(entry)}`).join("\n");
  if (value === undefined || value === null) return "";
  return printable(typeof value === "object" ? JSON.stringify(value) : String(value)).trim();
}

export function labelled(label: string, text: string): string {
  return text && `${label}:\n${text}`;
}

export function child(node: Node | undefined, ...path: string[]): Node | undefined {
  return node && findNodeAtLocation(node, path);
}

export function entriesOf(node: Node | undefined): Node[] {
  return node?.type === "array" ? (node.children ?? []) : [];
}

export function marksAt(node: Node | undefined, done: unknown, open: unknown): Mark[] {
  if (!node) return [];
  return [
    { offset: node.offset, length: node.length, done: JSON.stringify(done), open: JSON.stringify(open) },
  ];
}

function treeOf(text: string, errors: ParseError[]): Node | undefined {
  const excess = jsonExcess(text);
  if (excess) throw new Refusal(`This JSON ${excess}. Flatten or split it.`, { line: 1 });
  try {
    // A space keeps every offset where it was.
    return parseTree(text.replace(/^\ufeff/, " "), errors, { allowTrailingComma: true });
  } catch (error) {
    // Brackets that do not match can nest further than they seem to.
    if (!(error instanceof RangeError)) throw error;
    return undefined;
  }
}

export class Json {
  readonly root: Node;
  private readonly starts = [0];

  constructor(text: string) {
    for (const end of text.matchAll(/\r\n?|\n/g))
      if (this.starts.push(end.index + end[0].length) > PLAN_LIMITS.lines)
        throw new Refusal(tooMany("lines", PLAN_LIMITS.lines), {});
    const errors: ParseError[] = [];
    const root = treeOf(text, errors);
    const [error] = errors;
    if (error || !root) {
      const cause = printParseErrorCode(error?.error ?? 4)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      const found = oneLine(text.slice(error?.offset).slice(0, 30).split("\n")[0] ?? "");
      throw new Refusal(
        `This is not valid JSON: ${cause} at ${found ? `"${found}"` : "the end"}. Correct it.`,
        { line: this.lineOf(error) },
      );
    }
    this.root = root;
  }

  lineOf(node: { offset: number } | undefined): number {
    let [low, high] = [0, this.starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.starts[middle] as number) <= (node?.offset ?? 0)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Reads the fields that the schema names, and no others, which may be large. */
  read<Schema extends z.ZodObject>(node: Node, schema: Schema, noun: string): z.output<Schema> {
    const fields: Record<string, unknown> = {};
    for (const { children: [key, value] = [] } of node.type === "object" ? (node.children ?? []) : [])
      if (value && Object.hasOwn(schema.shape, key?.value)) fields[key?.value] ??= getNodeValue(value);
    const { data, error } = schema.safeParse(node.type === "object" ? fields : null);
    if (data) return data;
    const [issue] = error?.issues ?? [];
    const field = issue?.path[0]?.toString();
    const fault =
      issue?.code === "invalid_value" ? `none of ${issue.values.join(", ")}` : "missing or of the wrong type";
    const cause = field ? `its "${field}" is ${fault}` : "it is not an object";
    const line = this.lineOf((field && child(node, field)) || node);
    throw new Refusal(`This ${noun} cannot be read: ${cause}. Correct it.`, { line });
  }
}
