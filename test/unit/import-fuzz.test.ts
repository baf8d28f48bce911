import fc from "fast-check";
import { expect, test } from "vitest";
import { markDone } from "../../src/formats/write-back.ts";
import { errors, GENERATED, read } from "../support/plans.ts";

const RUNS = { seed: 1, numRuns: 300 };
const PIECES = [
  ...[
    "\n",
    "\r",
    "\t",
    "  ",
    "- [ ] ",
    "- [x] ",
    "[ ]*",
    "[P]",
    "~~",
    "```",
    "<!--",
    "-->",
    "## ",
    "### T001 ",
    "1.1 ",
  ],
  ...[
    "**Dependencies**: T1-T9",
    "(depends on 1.2)",
    '{"waves":[{"tasks":["1.1"]}]}',
    "\ufeff",
    "\u001b[",
    "𝒳",
  ],
];

/** Whatever was read has sound ids, and marking it changes no item but for its mark. */
function expectSound(text: string): void {
  const { plan, items } = read(text);
  if (plan.format === "stepwell") return;
  const ids = items.map(({ id }) => id.toLowerCase());
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids).not.toContain("");
  const marked = markDone(plan.format, "plan", text, plan.tasks, { done: true });
  expect(read(marked).items.map(({ id }) => id.toLowerCase())).toEqual(ids);
  expect(markDone(plan.format, "plan", marked, plan.tasks, { done: true })).toBe(marked);
}

test.each(Object.entries(GENERATED))("a damaged %s plan gives a reading", (_, generate) => {
  const edit = fc.tuple(fc.nat(), fc.nat(20), fc.oneof(fc.constantFrom(...PIECES), fc.string()));
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 12 }), (edits) => {
      let text = generate(20);
      for (const [place, cut, piece] of edits) {
        const at = place % text.length;
        text = text.slice(0, at) + piece + text.slice(at + cut);
      }
      expectSound(text);
    }),
    RUNS,
  );
});

test.each(["taskmaster", "ralph", "gsd"])("a %s plan with any values gives a reading", (format) => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.nat(120), fc.jsonValue({ maxDepth: 2 })), { maxLength: 5 }),
      (changes) => {
        const values = new Map(changes);
        let count = 0;
        const changed = JSON.parse(GENERATED[format]?.(20) ?? "", (_, value) =>
          values.has(++count) ? values.get(count) : value,
        );
        expectSound(JSON.stringify(changed));
      },
    ),
    RUNS,
  );
});

test("no order and no unit ever closes a circle", () => {
  const row = fc.record({
    heading: fc.constantFrom(
      "",
      "",
      "",
      "",
      "",
      "",
      "## Phase 1: Tests first\n",
      "## Phase 2: Core\n",
      "### Tests (TDD)\n",
    ),
    mark: fc.constantFrom(" ", " ", " ", "x"),
    tag: fc.constantFrom("", "[P] ", "[P] ", "(optional) "),
    title: fc.constantFrom(
      "Model",
      "Route",
      "Implement a",
      "Write failing tests for a",
      "Contract test",
      "Deploy",
      "Manual test",
      "~~Old~~",
    ),
    back: fc.nat(12),
    exact: fc.boolean(),
  });
  fc.assert(
    fc.property(
      fc.array(row, { minLength: 10, maxLength: 70, size: "max" }),
      fc.boolean(),
      (rows, independent) => {
        const lines = rows.map(({ heading, mark, tag, title, back, exact }, index) => {
          const other = back > 0 && back < 5 && index >= back ? `T${index - back}` : "";
          const after = other && (exact ? `\n  - Dependencies: ${other}` : ` (depends on ${other})`);
          return `${heading}- [${mark}] T${index} ${tag}${title}${after}`;
        });
        const reading = read(`# Tasks: A\n${lines.join("\n")}`, { independent });
        expect(errors(reading)).toEqual([]);
        expect(reading.items).toHaveLength(rows.length);
      },
    ),
    { ...RUNS, numRuns: 1000 },
  );
});
