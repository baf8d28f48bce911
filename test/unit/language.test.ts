import ts from "typescript";
import { describe, expect, test } from "vitest";
import cli from "../../resources/l10n/cli.zh-cn.json";
import { languageOf, translator } from "../../src/core/language.ts";
import { documents } from "../../src/core/locales/zh/documents.ts";
import { options } from "../../src/core/locales/zh/options.ts";
import { page } from "../../src/core/locales/zh/page.ts";
import { progress } from "../../src/core/locales/zh/progress.ts";
import { stages } from "../../src/core/locales/zh/stages.ts";
import { toOptions } from "../../src/core/stages/choices.ts";
import { quickPlan } from "../../src/core/stages/intake.ts";
import { keysIn, withOtherPlaceholders } from "../support/translation-keys.ts";

/** A plain string in an object that has a label or a prompt. */
function optionKey(node: ts.Node): string | undefined {
  if (!ts.isPropertyAssignment(node) || !ts.isStringLiteral(node.initializer)) return undefined;
  const inOption = node.parent.properties.some(({ name }) =>
    /^(?:label|prompt)$/.test(name?.getText() ?? ""),
  );
  return inOption && node.name.getText() !== "id" ? node.initializer.text : undefined;
}

describe.each([
  ["sentences", keysIn(["core", "formats", "engine"]), [stages, progress, documents, page]],
  ["options", keysIn(["core"], optionKey), [options]],
  ["words of the CLI", keysIn(["cli"]), [cli]],
])("the Chinese %s", (_, used, catalogues) => {
  const entries = catalogues.flatMap((catalogue) => Object.entries(catalogue));

  test("are those in the source, each once", () => {
    expect(entries.map(([key]) => key).sort()).toEqual(used.toSorted());
  });

  test("keep their placeholders", () => {
    expect(withOtherPlaceholders(entries)).toEqual([]);
  });
});

test.each([
  ["Change the greeting to 你好", "en"],
  ["Fix the typo", "en"],
  ["修复README.md里的错别字", "zh"],
  ["誤字を修正する", "en"],
  ["誤字 수정", "en"],
  ["", "en"],
])("the goal %j is answered in %s", (goal, language) => {
  expect(languageOf(quickPlan(goal))).toBe(language);
});

describe("in Chinese", () => {
  const t = translator({ language: "zh" });

  test("values go in as they are", () => {
    expect(t`Task ${"{1}"} asks: ${"$& Retry"}`).toBe("任务 {1} 提问：$& Retry");
  });

  test("a model's options are left alone", () => {
    const offered = toOptions([{ label: "Retry", detail: "Cancel" }]);
    expect(offered.map(t.option)).toEqual(offered);
  });

  test("a shortened list gives its whole length", () => {
    expect(t.some(["a", "b", "c"], 2)).toBe("a、b 等 3 项");
  });
});
