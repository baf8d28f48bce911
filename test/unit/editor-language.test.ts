import fs from "node:fs";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import english from "../../package.nls.json";
import chinese from "../../package.nls.zh-cn.json";
import bundle from "../../resources/l10n/bundle.l10n.zh-cn.json";
import { keysIn, withOtherPlaceholders } from "../support/translation-keys.ts";

const read = (file) => fs.readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
/** Links, code and line breaks, which a translation has to keep. */
const markupOf = (text) => text.match(/\]\(command:[^)]+\)|`[^`\n]+`|\n/g)?.sort();

test("the Chinese bundle has the sentences of the editor and the run page, with their placeholders", () => {
  expect(Object.keys(bundle).sort()).toEqual(keysIn(["vscode", "webview"]).sort());
  expect(withOtherPlaceholders(Object.entries(bundle))).toEqual([]);
});

test("all that a person reads in the manifest is in both languages", () => {
  const READ = /^(?:title|name|contents|displayName|(?:markdown|user)?description)$/i;
  const used = ["description"];
  const untranslated = [];
  JSON.stringify([manifest.capabilities, manifest.contributes], (field, value) => {
    if (field === "inputSchema") return undefined;
    if (typeof value !== "string") return value;
    if (/^%.+%$/.test(value)) used.push(value.slice(1, -1));
    // Ids are in lower case.
    else if (READ.test(field) && !/^(?:Stepwell|[a-z_]+)$/.test(value)) untranslated.push(value);
    return value;
  });
  expect(untranslated).toEqual([]);
  expect(english.description).toBe(manifest.description);
  for (const texts of [english, chinese]) expect(Object.keys(texts).sort()).toEqual(used.toSorted());
  for (const key of used) {
    expect(chinese[key], key).toMatch(/\p{sc=Han}/u);
    expect(markupOf(chinese[key]), key).toEqual(markupOf(english[key]));
  }
});

test("each page of the walkthrough has a Chinese one, line for line", () => {
  for (const { media } of manifest.contributes.walkthroughs[0].steps) {
    const translated = read(media.markdown.replace(/\.md$/, ".nls.zh-cn.md"));
    expect(markupOf(translated), media.markdown).toEqual(markupOf(read(media.markdown)));
  }
});

test("the example's Chinese plan has the same tasks and fields", () => {
  const frame = (file) => read(`resources/example/${file}`).match(/^(?:### \S+|- R\d \S+|- [a-z]+: .*)/gm);
  expect(frame("plan.zh-cn.md")).toEqual(frame("project/plan.md"));
});
