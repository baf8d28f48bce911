import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import ts from "typescript";
import { keyOf } from "../../src/core/language.ts";

const SOURCE = resolve(import.meta.dirname, "../../src");

/** The key of a t`…` sentence, the same for the core and for @vscode/l10n. */
export function sentenceKey(node: ts.Node): string | undefined {
  if (!ts.isTaggedTemplateExpression(node) || !/(?:^|\.)t$/.test(node.tag.getText())) return undefined;
  const { template } = node;
  if (!ts.isTemplateExpression(template)) return template.text;
  return keyOf([template.head.text, ...template.templateSpans.map(({ literal }) => literal.text)]);
}

/** Each key once, from these folders of src/. */
export function keysIn(folders: string[], keyAt = sentenceKey): string[] {
  const keys = new Set<string>();
  const visit = (node: ts.Node): void => {
    const key = keyAt(node);
    if (key) keys.add(key);
    node.forEachChild(visit);
  };
  for (const folder of folders.map((name) => join(SOURCE, name))) {
    for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
      if (!/\.tsx?$/.test(file)) continue;
      visit(
        ts.createSourceFile(file, readFileSync(join(folder, file), "utf8"), ts.ScriptTarget.Latest, true),
      );
    }
  }
  return [...keys];
}

/** The translations that lose or invent a placeholder. */
export function withOtherPlaceholders(entries: [key: string, text: string][]): [string, string][] {
  const placeholders = (text: string): string => [...new Set(text.match(/\{\d+\}/g))].sort().join();
  return entries.filter(([key, text]) => placeholders(key) !== placeholders(text));
}
