import { readFile, stat } from "node:fs/promises";
import { extname, parse } from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import { oneLine, printable } from "../core/text.ts";
import { hasCode } from "./error-code.ts";
import { checkLength, PRD_LIMITS, tooLarge } from "./prd/limits.ts";
import { readTextFile } from "./text-file.ts";

const FORMATS = "Markdown, text, .docx or PDF";
const OTHER_DOCUMENT = /\.(?:doc|rtf|odt|pages|wps|pptx?|xlsx?)$/i;
const DOCUMENT = /\.(?:md|markdown|mdx|txt|text|rst|adoc|docx|pdf)$/i;
/** Scripts that put no spaces between words, in which one "word" can be a whole sentence. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const PATH_START = /^(?:[a-z]:|[\w.~-]*)[/\\]/i;
/** A request that ends in a file's name, as in 更新README.md, starts with what to do. */
const REQUEST =
  /^(?:请|請|帮|幫|把|给|給|将|將|在|修复|修復|修改|修正|更新|添加|新增|删除|刪除|翻译|翻譯|重写|重寫|完善|创建|建立|生成|编写|写|优化|实现|根据|按照?).*[a-z\d]\.\w+$/i;

/** Whether the input can only be meant as a path, so that it is an error if no such file exists. */
export function looksLikeFile(word: string): boolean {
  const text = word.trim();
  if (/\s/.test(text)) return false;
  const document = DOCUMENT.test(text) || OTHER_DOCUMENT.test(text);
  if (!UNSPACED.test(text)) return document || /[/\\]/.test(text);
  if (/[，。！？；：]/.test(text)) return false;
  if (document) return !REQUEST.test(text);
  // "docs/需求" is a path; "src/app.ts有个错误" and "CI/CD流程太慢" are not.
  const mixed = (part: string): boolean => /^[!-~]/.test(part) && UNSPACED.test(part);
  return PATH_START.test(text) && !text.split(/[/\\]/).some(mixed);
}

/** The text is Markdown where the source has structure. Whatever stands in the way is a `UserError`. */
export async function readPrd(path: string): Promise<{ title: string; text: string }> {
  const source = await extract(path);
  // Before it is split into lines, with room for the padding that is taken off them.
  checkLength(path, source.length / 4);
  const lines = source.split(/\r\n?|[\n\f]/).map((line) => printable(line).trimEnd());
  const text = lines.join("\n").replace(/^\n+/, "").trimEnd();
  if (!text)
    throw new UserError(
      `The PRD ${path} is empty. Describe what to build in it, or give a sentence instead.`,
    );
  checkLength(path, text.length);
  return { title: oneLine(titleOf(text) || parse(path).name, 100), text };
}

async function extract(path: string): Promise<string> {
  const cannotRead = (error: unknown): never => {
    throw new UserError(
      hasCode(error, "ENOENT", "ENOTDIR")
        ? `The PRD ${path} does not exist. Check the path, or say what you want in a sentence.`
        : `Cannot read the PRD ${path}: ${messageOf(error)}. Check the path and its permissions.`,
    );
  };
  const stats = await stat(path).catch(cannotRead);
  if (!stats.isFile()) {
    const what = stats.isDirectory() ? "a folder" : "not a regular file";
    throw new UserError(`The PRD ${path} is ${what}. Name one file: ${FORMATS}.`);
  }
  const extension = extname(path).toLowerCase();
  if (OTHER_DOCUMENT.test(path))
    throw new UserError(
      `The PRD ${path} is a ${extension} file, which Stepwell cannot read. Save it as ${FORMATS}.`,
    );
  if (stats.size > PRD_LIMITS.bytes) throw tooLarge(path, `is larger than ${PRD_LIMITS.bytes / 2 ** 20} MiB`);
  if (stats.size === 0) return "";
  if (extension !== ".docx" && extension !== ".pdf") return readTextFile(path, PRD_LIMITS.bytes);

  const bytes = await readFile(path).catch(cannotRead);
  // The libraries are large, so they load only when there is such a file to read.
  const read =
    extension === ".pdf" ? (await import("./prd/pdf.ts")).readPdf : (await import("./prd/docx.ts")).readDocx;
  return read(path, bytes).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `The PRD ${path} is corrupt, or is not really a ${extension} file (${oneLine(messageOf(error), 60)}). Export it again, or save it as Markdown.`,
    );
  });
}

/** The heading or the short line that opens the text, below any front matter. */
function titleOf(text: string): string {
  const [frontMatter = ""] = /^---[ \t]*\n[\s\S]*?\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const [first = "", ...rest] = text.slice(frontMatter.length).trimStart().split("\n", 10);
  const stated = /^title:(.*)$/im.exec(frontMatter)?.[1];
  const heading =
    /^#{1,6}\s?([^#].*)/.exec(first)?.[1] ?? rest.find((line) => line.startsWith("# "))?.slice(2);
  const opening = /^[\p{L}\p{N}*]/u.test(first) && first.length <= 100 ? first : "";
  return oneLine(stated || heading || opening)
    .replace(/ #+$/, "")
    .replace(/^["'*]+|["'*]+$/g, "")
    .trim();
}
