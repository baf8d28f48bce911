import { expect, test } from "vitest";
import { splitAtCode } from "../../src/webview/code-spans.ts";

const MARKS = { text: ["", ""], span: ["«", "»"], block: ["⟦", "⟧"] };

test.each([
  ["`f(1)` is `2`.", "«f(1)» is «2»."],
  ["Use `` `a` `` here", "Use «`a`» here"],
  ["A lone ` stays,\nand so does ` this", "A lone ` stays,\nand so does ` this"],
  ["Not \\`code\\` at all", "Not \\`code\\` at all"],
  ["<b>b</b> **b** [x](command:y) `<i>`", "<b>b</b> **b** [x](command:y) «<i>»"],
  ["Run:\n\n```sh\necho `date`\n\nls\n```\n\nthen `x`", "Run:⟦echo `date`\n\nls⟧then «x»"],
  ["````\n```\na\n```\n````", "⟦```\na\n```⟧"],
  ["```\nnever closed", "⟦never closed⟧"],
  ["a\n```\n```\nb", "a⟦⟧b"],
  ["", ""],
])("%j reads as %j", (text, expected) => {
  expect(
    splitAtCode(text)
      .map(({ kind, text }) => MARKS[kind].join(text))
      .join(""),
  ).toBe(expected);
});
