import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { PRD_LIMITS } from "../../src/host/prd/limits.ts";
import { looksLikeFile, readPrd } from "../../src/host/prd.ts";
import {
  BARE_CHINESE,
  cell,
  docx,
  heading,
  item,
  lines,
  PICTURE,
  paragraph,
  pdf,
  table,
  zip,
} from "../support/documents.ts";
import { folderWith } from "../support/folder.ts";

const read = (name: string, content: string | Uint8Array): ReturnType<typeof readPrd> =>
  readPrd(path.join(folderWith({ [name]: content }), name));

test("Markdown saved on Windows reads as it does elsewhere", async () => {
  expect(await read("prd.md", "\ufeff\r\n# 重置密码 \r\n\r\n- By e-mail\r\n")).toEqual({
    title: "重置密码",
    text: "# 重置密码\n\n- By e-mail",
  });
});

test.each([
  ["---\ntitle: 'Reset'\n---\n# Overview", "Reset"],
  ["---\nowner: Ann\n---\n\n# **Reset** #", "Reset"],
  ["Draft 3\n\n# Reset", "Reset"],
  ["Reset\n=====\n\nText", "Reset"],
  ["- one\n- two", "notes"],
  ["word ".repeat(40), "notes"],
])("the title of %j is %s", async (text, title) => {
  expect((await read("notes.txt", text)).title).toBe(title);
});

test("a .docx keeps its headings, lists, tables and struck-out text", async () => {
  const plain = (text: string, properties = ""): string => cell(paragraph(text), properties);
  const file = await docx(
    heading("重置密码", 1),
    paragraph("007 &lt;b&gt; &amp; &amp;lt;"),
    heading("Steps", 2),
    item("Ask", 0),
    item("by e-mail", 1),
    item("Set", 0),
    table(
      plain("Plan") + plain("Limits", '<w:gridSpan w:val="2"/>'),
      plain("Free", '<w:vMerge w:val="restart"/>') + plain("a|b") + cell(paragraph("one") + paragraph("two")),
      plain("", "<w:vMerge/>") + plain("") + plain("3"),
    ),
    "<w:p><w:r><w:rPr><w:strike/></w:rPr><w:t>By SMS</w:t></w:r></w:p>",
  );
  expect(await read("PRD.DOCX", file)).toEqual({
    title: "重置密码",
    text: `# 重置密码

007 <b> & &lt;

## Steps

1. Ask
   - by e-mail
2. Set

| Plan | Limits |  |
| --- | --- | --- |
| Free | a\\|b | one<br>two |
| (as above) |  | 3 |

~~By SMS~~`,
  });
});

test("a PDF keeps its lines, and says which pages have no text", async () => {
  expect(
    await read("prd.pdf", pdf([lines("Reset", "A link works once."), PICTURE, lines("The end.")])),
  ).toEqual({
    title: "Reset",
    text: "Reset\nA link works once.\n\n[page 2 has no text]\n\nThe end.",
  });
});

const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1000000", "hex");
const bomb = (): Promise<Buffer> => docx(" ".repeat(2 * PRD_LIMITS.growth));

/** Its table of contents claims that the document is small. */
async function lyingBomb(): Promise<Buffer> {
  const bytes = await bomb();
  bytes.writeUInt32LE(100, bytes.lastIndexOf("word/document.xml") - 22);
  return bytes;
}

test.each<[string, () => string | Uint8Array | Promise<Uint8Array>, RegExp]>([
  ["empty.md", () => " \n\n", /is empty\. Describe/],
  ["empty.pdf", () => "", /is empty/],
  ["empty.docx", () => docx(paragraph(" "), table(cell(paragraph("")))), /is empty/],
  ["scanned.pdf", () => pdf([PICTURE, `${PICTURE} ${lines("2")}`]), /no text layer.*OCR/],
  ["encrypted.pdf", () => pdf([lines("Secret")], { encrypted: true }), /is encrypted\. Save/],
  ["encrypted.docx", () => COMPOUND_FILE, /is encrypted.*no password/],
  ["bare-font.pdf", () => pdf([`${lines("PRD")} ${BARE_CHINESE}`]), /fonts embedded/],
  ["corrupt.pdf", () => "%PDF-1.4 and no more", /is corrupt.*Export it again/],
  ["cut-short.docx", async () => (await docx(paragraph("Text"))).subarray(0, 200), /is corrupt/],
  ["sheet.docx", () => zip({ "xl/workbook.xml": "<a/>" }), /not really a \.docx/],
  ["binary.md", () => Buffer.from([0x89, 0x50, 0, 1]), /binary.*Save it as UTF-8/],
  ["old.doc", () => COMPOUND_FILE, /is a \.doc file.*Save it as/],
  ["long.txt", () => "a".repeat(PRD_LIMITS.characters + 1), /more than 500,000 characters.*Split it/],
  ["long.docx", () => docx(paragraph("a".repeat(PRD_LIMITS.characters + 1))), /more than 500,000 characters/],
  ["long.pdf", () => pdf(Array(PRD_LIMITS.pages + 1).fill(lines("Text"))), /more than 500 pages/],
  ["bomb.docx", bomb, /when unpacked/],
  ["dense.docx", () => docx("<w:p/>".repeat(PRD_LIMITS.tags)), /more than 1,000,000 XML tags/],
  ["lying-bomb.docx", lyingBomb, /when unpacked/],
])("%s is refused with the cause and the next step", async (name, make, message) => {
  const error = await read(name, await make()).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(String(error)).toMatch(message);
  expect(String(error)).toContain(name);
});

test("a missing file, a folder and a huge file are refused", async () => {
  const folder = folderWith({ "huge.pdf": "" });
  fs.truncateSync(path.join(folder, "huge.pdf"), PRD_LIMITS.bytes + 1);
  await expect(readPrd(path.join(folder, "absent.md"))).rejects.toThrow("does not exist");
  await expect(readPrd(folder)).rejects.toThrow("is a folder");
  await expect(readPrd(path.join(folder, "huge.pdf"))).rejects.toThrow("larger than 50 MiB");
});

test.each([
  "prd.md",
  "PRD.PDF",
  "old.doc",
  "docs/prd",
  "./x",
  "C:\\docs\\prd",
  "需求文档.docx",
  "docs/需求",
  "文档/登录需求v2.md",
  "修改方案.md",
])("%s looks like a file", (word) => expect(looksLikeFile(word)).toBe(true));

test.each([
  "",
  "login",
  "Node.js",
  "fix README.md",
  "修复README.md里的错别字",
  "更新README.md",
  "添加导入/导出功能",
  "把src/app.ts拆开",
  "src/app.ts有个错误",
  "CI/CD流程太慢",
  "有错别字，在README.md",
  "README.mdの誤字を直して",
])("%j is a sentence", (word) => expect(looksLikeFile(word)).toBe(false));
