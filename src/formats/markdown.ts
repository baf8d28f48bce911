import MarkdownIt from "markdown-it";
import type { Place, Problem } from "../core/plan.ts";
import { printable } from "../core/text.ts";
import { PLAN_LIMITS, Refusal, tooMany } from "./limits.ts";

/** `file` is set for the parts of a plan that is a folder. */
export interface Source {
  file?: string;
  text: string;
}

export interface Line {
  kind: "blank" | "text" | "item" | "heading" | "code" | "comment";
  /** From 1. */
  number: number;
  /** In columns, a tab reaching the next multiple of four. */
  indent: number;
  raw: string;
  /** Without indentation, bullet, box or heading marks. */
  text: string;
  /** What stands in the line's checkbox, if it has one: "" for an empty box. */
  mark?: string;
}

export interface Section {
  /** Absent for the text before the first heading. */
  heading?: Line;
  depth: number;
  /** The lines up to the next heading of any depth. */
  body: Line[];
  children: Section[];
}

export interface Document {
  file?: string;
  /** Top-level keys of the front matter, in lower case. */
  frontMatter: Map<string, { value: string; line: number }>;
  lines: Line[];
  root: Section;
  problems: Problem[];
}

// Lists are left out, and nested by indentation instead: strict Markdown reads an item that is
// indented too far as code, and one that follows `<details>` as HTML, which would lose work.
const blocks = new MarkdownIt("zero", { html: true })
  .enable(["fence", "heading", "lheading", "html_block"])
  .disable(["inline", "text_join"]);
const inlines = new MarkdownIt("zero").enable("backticks");

const BULLET = /^(?:[-*+•·–－](?:\s+|$|(?=[[［【]))|\d{1,9}[.)、](?:\s+|(?=[[［【])))/;
const BOX =
  /^(?:\\?[[［【]\s{0,3}([xXｘＸ×✓✔✅√~/>!?*-]?)\ufe0f?\s{0,3}\\?[\]］】](?![(\]]|:\s*http)|([☐☑☒])\ufe0f?)\s*/;
const TICK = /[xXｘＸ×✓✔✅√☑☒]/;
const RULE = /^(?:[-*_] ?){3,80}$/;
const KEY = /^["']?([\w-]{1,64})["']?\s{0,8}[:：](.*)$/;

const ENTRY = /^[ \t]{0,80}(?:#|(?:[-*+]|\d{1,9}[.)]) \[.?\])/gm;

/** The files of one plan share its limits. */
export function readMarkdownFiles(sources: readonly Source[]): Document[] {
  const limit = (pattern: RegExp, what: string, most: number): void => {
    let count = 0;
    for (const { file, text } of sources)
      for (const _ of text.matchAll(pattern))
        if (++count > most) throw new Refusal(tooMany(what, most), { file });
  };
  limit(/\r\n?|\n/g, "lines", PLAN_LIMITS.lines);
  limit(ENTRY, "headings and checkboxes", PLAN_LIMITS.entries);
  return sources.map(documentOf);
}

export function readMarkdown(source: Source): Document {
  return readMarkdownFiles([source])[0] as Document;
}

function documentOf({ file, text }: Source): Document {
  // Text pasted from a terminal or a web page brings colour codes and no-break spaces, which break commands.
  const plain = printable(text.replace(/\r\n?/g, "\n")).replaceAll("\u00a0", " ");
  const raws = plain.replace(/^\ufeff/, "").split("\n");
  const lines = raws.map(readLine);
  const frontMatter = takeFrontMatter(lines);
  const document: Document = { file, frontMatter, lines, root: section(0), problems: [] };
  outline(document, markBlocks(document));
  return document;
}

function readLine(source: string, index: number): Line {
  const raw = source.trimEnd();
  const text = raw.trimStart();
  let indent = 0;
  for (const space of raw.slice(0, raw.length - text.length)) {
    indent += space === "\t" ? 4 - (indent % 4) : space === "\u3000" ? 2 : 1;
  }
  const kind = !text || RULE.test(text) ? "blank" : "text";
  const line: Line = { kind, number: index + 1, indent, raw, text, mark: undefined };
  if (kind === "blank") return line;
  const bullet = BULLET.exec(text)?.[0] ?? "";
  line.text = text.slice(bullet.length);
  takeBox(line);
  if (bullet || line.mark !== undefined) line.kind = "item";
  return line;
}

function takeBox(line: Line): void {
  const box = BOX.exec(line.text);
  if (!box) return;
  line.mark = box[2] === "☐" ? "" : (box[1] ?? box[2]);
  line.text = line.text.slice(box[0].length);
}

/** Front matter opens the file. Ours may also stand below a title or a note. */
function takeFrontMatter(lines: Line[]): Document["frontMatter"] {
  const keys: Document["frontMatter"] = new Map();
  const start = lines.findIndex((line) => line.raw.trim() === "---");
  const end = lines.findIndex((line, index) => index > start && line.raw.trim() === "---");
  if (start < 0 || end < 0) return keys;
  const [above, inside] = [lines.slice(0, start), lines.slice(start + 1, end)];
  if (inside.some((line) => line.mark !== undefined || line.raw.startsWith("##"))) return keys;
  const margin = lines[start]?.indent;
  for (const line of inside) {
    const [, key, value = ""] = (line.kind === "text" && line.indent === margin && KEY.exec(line.text)) || [];
    const plain = (value.split(" #")[0] ?? "").trim().replace(/^(["'])(.*)\1$/, "$2");
    if (key) keys.set(key.toLowerCase(), { value: plain, line: line.number });
  }
  const ours = keys.has("stepwell") && !above.some((line) => /^(```|~~~)/.test(line.text));
  if (keys.size === 0 || !(ours || above.every((line) => !line.raw))) return new Map();
  for (const line of lines.slice(start, end + 1)) Object.assign(line, { kind: "blank", raw: "", text: "" });
  return keys;
}

/** The line as markdown-it should see it: a fence or a comment counts at any indentation. */
function skeleton(line: Line): string {
  if (line.mark === undefined && /^(```|~~~)/.test(line.text)) return line.text;
  const text = line.raw.trimStart();
  if (text.startsWith("#")) {
    if (line.indent > 3) return `.${text}`;
    return text.replace(/^(#{2,6}(?=[^#])|#(?=\s|[\u0080-\uffff]|phase))\s*/i, "$1 ");
  }
  return text.startsWith("<") && !text.startsWith("<!--") ? `.${text}` : text;
}

/** Marks code, comments and headings, and returns the depth of each heading. */
function markBlocks(document: Document): Map<Line, number> {
  const { lines } = document;
  const depths = new Map<Line, number>();
  const tokens = blocks.parse(`${lines.map(skeleton).join("\n")}\n`, {});
  // Where headings are written with `##`, dashes under a line are meant as a rule.
  const hashes = tokens.some((token) => token.markup === "##");
  tokens.forEach((token, index) => {
    const [start, end] = token.map ?? [0, 0];
    const first = lines[start];
    if (!first) return;
    if (token.type === "fence" || token.type === "html_block") {
      const block = lines.slice(start, end);
      const fence = token.type === "fence";
      const closed = fence ? token.content.split("\n").length < block.length : token.content.includes("-->");
      reportHidden(document, block, fence ? "code block" : "comment", closed);
      for (const line of block) Object.assign(line, { kind: fence ? "code" : "comment", mark: undefined });
    } else if (token.type === "heading_open") {
      if (!token.markup.startsWith("#")) {
        const bullet = first.kind === "item" && (first.mark !== undefined || !/^\d/.test(first.raw));
        if (end - start > 2 || bullet || first.indent > 3 || (hashes && token.markup === "-")) return;
        Object.assign(lines[start + 1] ?? {}, { kind: "blank", raw: "" });
      }
      first.kind = "heading";
      first.text = tokens[index + 1]?.content ?? "";
      takeBox(first);
      depths.set(first, Number(token.tag.slice(1)));
    }
  });
  return depths;
}

function reportHidden(document: Document, block: Line[], what: string, closed: boolean): void {
  const place = placeOf(document, block[0]);
  const boxes = block.some((line) => line.mark !== undefined || /^<!--\s*[-*+] \[[ xX]\]/.test(line.text));
  if (!closed && (boxes || block.some((line) => /^#{2,6}\s/.test(line.text)))) {
    const message = `This ${what} is never closed, so it hides the rest of the plan. Close it.`;
    document.problems.push({ severity: "error", ...place, message });
  } else if (boxes && what === "comment") {
    const message = "Checkboxes in this comment are not read as work. Move out any that should run.";
    document.problems.push({ severity: "warning", ...place, message });
  }
}

function outline(document: Document, depths: Map<Line, number>): void {
  const open = [document.root];
  for (const line of document.lines) {
    if (line.kind === "comment") continue;
    if (line.kind !== "code" && line.text.includes("<!--")) line.text = withoutComments(line.text);
    const depth = depths.get(line);
    if (depth === undefined) {
      open.at(-1)?.body.push(line);
      continue;
    }
    while ((open.at(-1)?.depth ?? 0) >= depth) open.pop();
    const next = section(depth, line);
    open.at(-1)?.children.push(next);
    open.push(next);
  }
}

function section(depth: number, heading?: Line): Section {
  return { heading, depth, body: [], children: [] };
}

function withoutComments(text: string): string {
  return text.replace(/(`[^`]*`)|<!--[^<]*?-->/g, "$1").trim();
}

export function placeOf(document: Document, line: Line | undefined): Place {
  return document.file === undefined ? { line: line?.number } : { file: document.file, line: line?.number };
}

export function isTicked(line: Line): boolean {
  return TICK.test(line.mark ?? "");
}

/** A line as it stands in the source, with its first checkbox ticked or cleared. */
export function withBox(raw: string, ticked: boolean): string {
  return raw.replace(/(?<=[[［【])[^[\]［］【】]{0,8}?(?=\\?[\]］】])|[☐☑☒]/, (inside) => {
    if (TICK.test(inside) === ticked && (ticked || !inside.trim() || inside === "☐")) return inside;
    if (/[☐☑☒]/.test(inside)) return ticked ? "☑" : "☐";
    return inside.replace(inside.trim() ? /\S+/ : /\s|^$/, ticked ? "x" : " ");
  });
}

/** Splits inline text into code spans and what stands between them. */
export function spans(text: string): { code: boolean; text: string }[] {
  if (!text.includes("`")) return [{ code: false, text }];
  const tokens = inlines.parseInline(text, {})[0]?.children ?? [];
  return tokens.map((token) => ({ code: token.type === "code_inline", text: token.content }));
}

/** The lines as Markdown, without their common indentation or the blank lines around them. */
export function textOf(lines: readonly Line[]): string {
  const first = lines.findIndex((line) => line.kind !== "blank");
  if (first < 0) return "";
  const kept = lines.slice(first, lines.findLastIndex((line) => line.kind !== "blank") + 1);
  const margin = kept.reduce((least, line) => (line.raw ? Math.min(least, line.indent) : least), Infinity);
  // Tabs in code may carry meaning, so a line is indented anew only when the margin moves.
  const moved = (line: Line): string => line.raw && " ".repeat(line.indent - margin) + line.raw.trimStart();
  return kept.map((line) => (margin === 0 ? line.raw : moved(line))).join("\n");
}

/** A section's heading and body, then those of the sections below it. */
export function linesOf(from: Section): Line[] {
  return [...(from.heading ? [from.heading] : []), ...from.body, ...from.children.flatMap(linesOf)];
}

export function paragraphs(texts: readonly string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
