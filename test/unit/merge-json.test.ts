import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeJson } from "../../src/core/merge-json.ts";

const manifest = (names: string[]) => ({
  name: "app",
  dependencies: Object.fromEntries(names.map((name) => [name, "1"])),
});
const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

test("any additions and removals merge, in order and in the file's own style", () => {
  const all = ["@scope/a", "a", "a-b", "ab", "constructor", "m", "z"];
  const some = fc.subarray(all, { minLength: 1 });
  const property = fc.property(
    some,
    some,
    some,
    fc.constantFrom("  ", "    ", "\t"),
    fc.constantFrom("\n", "\r\n"),
    (base, ours, theirs, indent, eol) => {
      const text = (names: string[]): string =>
        `${JSON.stringify(manifest(names), null, indent)}\n`.replaceAll("\n", eol);
      const kept = all.filter((name) =>
        base.includes(name)
          ? ours.includes(name) && theirs.includes(name)
          : ours.includes(name) || theirs.includes(name),
      );
      fc.pre(kept.length > 0);
      expect(mergeJson(text(base), text(ours), text(theirs))).toBe(text(kept));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("both sides may add the first dependency", () => {
  expect(mergeJson(json({ name: "app" }), json(manifest(["b"])), json(manifest(["a"])))).toBe(
    json(manifest(["a", "b"])),
  );
});

test("unsorted keys keep their places, and untouched lines their layout", () => {
  const text = (scripts: string): string =>
    `{\n  "files": ["a", "b"],\n  "scripts": {\n    ${scripts
      .split(" ")
      .map((name) => `"${name}": ""`)
      .join(",\n    ")}\n  }\n}`;
  expect(mergeJson(text("test build"), text("test build dev"), text("test lint build"))).toBe(
    text("test lint build dev"),
  );
});

test.each([
  ['{"a":1}', '{"a":2}', '{"a":3}'],
  ['{"a":{"b":1}}', "{}", '{"a":{"b":2}}'],
  ["{}", '{"a":[1]}', '{"a":[2]}'],
  ["{}", "{", "{}"],
])("%s against %s and %s is a conflict", (base, ours, theirs) => {
  expect(mergeJson(base, ours, theirs)).toBeUndefined();
});
