import fc from "fast-check";
import { expect, test } from "vitest";
import type { PlanReading } from "../../src/core/plan.ts";
import { meaningOf } from "../../src/formats/meaning.ts";
import { readPlan } from "../../src/formats/read-plan.ts";

const read = (text: string, independent = false): PlanReading =>
  readPlan([{ text }], { name: "todo", independent });
const waits = ({ plan }: PlanReading): string[][] =>
  plan.tasks.map((task) => task.requires.map(({ id }) => id));

const LIST = `# Shop

Sell things.

## Back end
- [x] Schema
- [ ] Cart
  Keep it simple.
  - [ ] Add
  - [ ] Remove
    - by id

## Front end
- [ ] Page
`;

test("leaves are the items, headings are phases, and order is dependency", () => {
  const reading = read(LIST);
  expect(reading.problems).toEqual([]);
  expect(reading.plan).toMatchObject({
    format: "checklist",
    title: "Shop",
    goal: "Sell things.",
    phases: [
      { id: 1, title: "Back end", requires: [] },
      { id: 2, title: "Front end", requires: [1] },
    ],
    tasks: [
      { id: "1", title: "Schema", done: true },
      {
        id: "2",
        title: "Add",
        spec: "Part of: Cart\n\nKeep it simple.",
        requires: [{ id: "1", gate: "checkpoint" }],
      },
      {
        id: "3",
        title: "Remove",
        spec: expect.stringMatching(/^- by id\n\nPart of: Cart.*last part/s),
        line: 10,
      },
      { id: "4", title: "Page", phase: 2, requires: [] },
    ],
  });
});

test("independent drops the order of items and of phases", () => {
  const reading = read(LIST, true);
  expect(waits(reading).flat()).toEqual([]);
  expect(reading.plan.phases[1]?.requires).toEqual([]);
});

test("the order reaches past a ticked item", () => {
  expect(waits(read("- [ ] a\n- [x] b\n- [ ] c"))).toEqual([[], ["1"], ["2", "1"]]);
});

test.each<[string, (text: string) => string]>([
  ["CRLF and a BOM", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["plus signs and [X]", (text) => text.replaceAll("- ", "+ ").replace("[x]", "[X]")],
  ["numbered bullets", (text) => text.replaceAll("- ", "7. ")],
  ["tabs", (text) => text.replaceAll("  ", "\t")],
  ["eight spaces", (text) => text.replaceAll("  ", "        ")],
  ["boxes typed in haste", (text) => text.replaceAll("- [ ] ", "-[]")],
  ["no bullets", (text) => text.replaceAll("- [", "[")],
  ["full-width boxes", (text) => text.replaceAll("[ ]", "【 】")],
  ["one stray space", (text) => text.replace("- [ ] Cart", " - [ ] Cart").replaceAll("\n  ", "\n    ")],
  ["blank lines", (text) => text.replaceAll("\n", " \n\n")],
  ["underlined headings", (text) => text.replace(/## (.*)/g, "$1\n---")],
])("a checklist means the same with %s", (_, change) => {
  expect([...meaningOf(read(change(LIST)).plan)]).toEqual([...meaningOf(read(LIST).plan)]);
});

test("wrapping an item keeps its meaning", () => {
  const meaning = (text: string): string[] => [...meaningOf(read(text).plan)];
  expect(meaning("- [ ] Write `a/b.js`\n  with care")).toEqual(meaning("- [ ] Write `a/b.js` with care"));
});

test.each([
  ["**7.1a** Fixtures", "7.1a", "Fixtures"],
  ["**2.3 Fixtures**", "2.3", "Fixtures"],
  ["T004 [P] Model", "T004", "Model"],
  ["US-12: Log in", "US-12", "Log in"],
  ["Task 3 - Log in", "3", "Log in"],
  ["4. Log in", "4", "Log in"],
  ["404 page", "1", "404 page"],
  ["S3 upload", "1", "S3 upload"],
  ["UTF-8 support", "1", "UTF-8 support"],
  ["1.5x zoom", "1", "1.5x zoom"],
  ["10:30 reminder", "1", "10:30 reminder"],
  ["h1.js is wrong", "1", "h1.js is wrong"],
])("the item %j has the id %s", (text, id, title) => {
  expect(read(`- [ ] ${text}`).items).toEqual([{ id, title, done: false }]);
});

test.each([
  ["a numbered list", "# Shop\nDo this:\n1. Cart\n   - small\n2. Page"],
  ["plain bullets", "- Cart\n- Page"],
  ["step headings", "# Shop\n## Step 1: Cart\n- small\n## Step 2: Page\nText."],
  ["a list under Tasks", "# Shop\n## Goals\n- Sell\n## Tasks\n- Cart\n- Page"],
])("with no checkboxes, %s is the work, and that is reported", (_, text) => {
  const reading = read(text);
  expect(reading.items.map(({ id, title }) => `${id} ${title}`)).toEqual(["1 Cart", "2 Page"]);
  expect(waits(reading)).toEqual([[], ["1"]]);
  expect(reading.problems.map(({ severity }) => severity)).not.toContain("error");
  expect(reading.problems.at(-1)?.message).toMatch(/cannot be marked as done/);
});

test("several lists with no checkboxes are not guessed at", () => {
  expect(read("# Shop\n## Pros\n- Fast\n## Cons\n- Dear").problems).toMatchObject([
    { severity: "error", message: expect.stringMatching(/no tasks.*checkbox/) },
  ]);
});

test("an open item that is struck out or skipped is listed, and does not run", () => {
  const reading = read("- [ ] a\n- [ ] ~~b~~ (old)\n- [ ] c — SKIP\n- [ ] ~~Ad~~ add d\n- [ ] Skip links");
  expect(reading.items).toHaveLength(5);
  expect(reading.plan.tasks.map(({ id }) => id)).toEqual(["1", "4", "5"]);
  expect(waits(reading)).toEqual([[], ["1"], ["4"]]);
  expect(reading.problems).toMatchObject([{ line: 2 }, { line: 3 }]);
});

test("criteria are no work, unless the file has nothing else", () => {
  const criteria = "## Acceptance criteria\n- [ ] It is fast";
  expect(read(`## Work\n- [ ] a\n${criteria}`)).toMatchObject({
    items: [{ title: "a" }],
    problems: [{ line: 4 }],
  });
  expect(read(`# Shop\n${criteria}`).items).toHaveLength(1);
});

test("ids never collide", () => {
  const { items, problems } = read("- [ ] a\n- [ ] 1. b\n- [ ] 1. c");
  expect(items.map(({ id }) => id)).toEqual(["1-2", "1", "1-3"]);
  expect(problems).toMatchObject([{ severity: "warning", line: 3 }]);
});

test.each([
  ["Write `src/a.js`", ["src/a.js"]],
  ["Write `./src/a.js` and `test/a.js`", ["src/a.js", "test/a.js"]],
  ["Write `a/a.js`, `a/b.js`, `a/c.js`", []],
  ["Write `src/a.js`\n  - with care", []],
  ["Write `a.js` and src/b.js", []],
  ["Use `@acme/ui`, `/api/users` and `MM/DD/YYYY`", []],
  ["Read `https://example.com/a.html` and `../a/b.js`", []],
])("the files of %j", (text, files) => {
  expect(read(`- [ ] ${text}`).plan.tasks[0]).toMatchObject({ files, size: files.length ? "S" : "M" });
});

test("prose is never a command", () => {
  expect(read("- [ ] Run `npm test`\n  - verify: `rm -rf a`").plan.tasks[0]?.verify).toEqual([]);
});

test("boxes in fences and comments are no work, and those in <details> are", () => {
  const { items, problems } = read(
    "- [ ] a\n      ```\n      - [ ] code\n      ```\n<!--\n- [ ] old\n-->\n<details>\n- [ ] b\n</details>\n\n- [x](link)",
  );
  expect(items.map(({ title }) => title)).toEqual(["a", "b"]);
  expect(problems).toMatchObject([{ severity: "warning", line: 5 }]);
});

test.each(["- [ ] ~~b~~", "- [-] b", "- [ ]", "> - [ ] b", "## [ ] b", "- [x] b\n  - [ ] c"])(
  "%j is reported",
  (text) => {
    expect(read(`- [ ] a\n${text}`).problems).toMatchObject([{ severity: "warning", line: 2 }]);
  },
);

test("rules around a list are not front matter", () => {
  expect(read("---\nNote: today\n- [ ] a\n---\n- [ ] b").items).toHaveLength(2);
});

test("100,000 items are read, and one more is refused", () => {
  const text = "- [ ] a\n".repeat(100_000);
  expect(read(text).problems).toEqual([]);
  expect(read(`${text}- [ ] a`).problems).toMatchObject([{ severity: "error", line: 100_001 }]);
});

test("nesting has a limit", () => {
  const text = Array.from({ length: 30 }, (_, depth) => `${"  ".repeat(depth)}- [ ] a`).join("\n");
  expect(read(text).problems).toMatchObject([{ severity: "error", line: 21 }]);
});

test("every leaf of any list is an item, in order", () => {
  const row = fc.record({
    depth: fc.nat(3),
    done: fc.boolean(),
    bullet: fc.constantFrom("-", "*", "+", "2.", "10)"),
  });
  fc.assert(
    fc.property(
      fc.array(row, { minLength: 1 }),
      fc.constantFrom("  ", "    ", "\t"),
      fc.constantFrom("\n", "\r\n", "\n\n"),
      (rows, step, end) => {
        const text = rows.map(
          ({ depth, done, bullet }, index) =>
            `${step.repeat(depth)}${bullet} [${done ? "x" : " "}] Do ${index}`,
        );
        const leaves = rows.flatMap(({ depth, done }, index) =>
          (rows[index + 1]?.depth ?? 0) > depth ? [] : [{ title: `Do ${index}`, done }],
        );
        expect(read(text.join(end)).items).toMatchObject(leaves);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
