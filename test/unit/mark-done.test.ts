import { expect, test } from "vitest";
import { markDone } from "../../src/formats/write-back.ts";
import { GENERATED, read } from "../support/plans.ts";

/** Marks tasks of the plan `text` in `edited`. */
function mark(
  text: string,
  ids: string[],
  { done = true, edited = text, tag = undefined as string | undefined } = {},
): string {
  const { plan } = read(text, { tag });
  const tasks = plan.tasks.filter(({ id }) => ids.includes(id));
  return markDone(plan.format, "plan", edited, tasks, { done, tag });
}

test.each([
  ["\ufeff* [ ] a [ ]  \r\n* [ ] b\r", "\ufeff* [x] a [ ]  \r\n* [ ] b\r"],
  ["1.\t[-] a", "1.\t[x] a"],
  ["-[]a", "-[x]a"],
  ["- 【 】 a", "- 【x】 a"],
  ["- \\[ \\] a", "- \\[x\\] a"],
  ["☐ a", "☑ a"],
  ["- [X] a", "- [X] a"],
])("%j becomes %j", (before, after) => {
  expect(mark(before, ["1"])).toBe(after);
});

test("a parent follows its children, both ways", () => {
  const text = "- [ ] 1. a\n- [ ] 1.1 b\n- [ ] 1.2 c\n- [ ] ~~1.3 d~~";
  const all = mark(text, ["1.1", "1.2"]);
  expect(mark(text, ["1.1"])).toBe(text.replace("[ ] 1.1", "[x] 1.1"));
  expect(all).toBe("- [x] 1. a\n- [x] 1.1 b\n- [x] 1.2 c\n- [ ] ~~1.3 d~~");
  expect(mark(all, ["1.2"], { done: false })).toBe(mark(text, ["1.1"]));
});

test("a task that is a heading is marked in its status or its criteria", () => {
  const text = "# Tasks: A\n### T001 a\n- **Status:** `[ ]`\n### T002 b\n**Done when:**\n- [ ] c\n### T003 d";
  expect(mark(text, ["T001", "T002", "T003"])).toBe(text.replaceAll("[ ]", "[x]"));
});

test.each([
  ["moved", "- [ ] Add login", "- [ ] New\n- [ ] Add login", "- [ ] New\n- [x] Add login"],
  ["reworded", "- [ ] 1. Add a login page", "- [ ] 1. Add the login page", "- [x] 1. Add the login page"],
  ["replaced", "- [ ] 1. Add login", "- [ ] 1. Add logout", "- [ ] 1. Add logout"],
  ["deleted", "- [ ] Add a login page", "- [ ] Add a logout page", "- [ ] Add a logout page"],
  ["ambiguous", "- [ ] Test", "- [ ] New\n- [ ] Test\n- [ ] Test", "- [ ] New\n- [ ] Test\n- [ ] Test"],
  ["unreadable", '{"stories": [{"id": 1, "passes": false}]}', '{"stories": [{', '{"stories": [{'],
])("an item that is %s since", (_, text, edited, after) => {
  expect(mark(text, ["1"], { edited })).toBe(after);
});

test("only the chosen tag changes, and the layout stays", () => {
  const tasks =
    '[ {"id":1,"title":"a","status" : "review","subtasks":[{"id":1,"title":"b","status":"pending"}]} ]';
  const file = (second: string): string => `\ufeff{"master":${tasks},\r\n\t"next":${second}}`;
  expect(mark(file(tasks), ["1.1"], { tag: "next" })).toBe(file(tasks.replace(/review|pending/g, "done")));
});

test("gsd-lite's phase keeps its count and its lifecycle", () => {
  const text = GENERATED.gsd?.(10) ?? "";
  const ids = read(text).items.map(({ id }) => id);
  expect(JSON.parse(mark(text, ids.slice(7))).phases[0]).toMatchObject({ done: 3, lifecycle: "active" });
  expect(JSON.parse(mark(text, ids)).phases[0]).toMatchObject({ done: 10, lifecycle: "accepted" });
});

test("our own format, and another file of a folder, are left alone", () => {
  const text = "- [ ] a";
  expect(markDone("stepwell", "plan.md", text, [{ id: "1", title: "a" }], { done: true })).toBe(text);
  const elsewhere = [{ id: "1", title: "a", file: "phases/1.md" }];
  expect(markDone("checklist", "p/phases/2.md", text, elsewhere, { done: true })).toBe(text);
});

test.each(Object.entries(GENERATED))(
  "10,000 items of %s are read, marked and unmarked",
  (format, generate) => {
    const text = generate(10_000);
    const { plan, items, problems } = read(text);
    expect([plan.format, items.length, problems.length]).toEqual([format, 10_000, 0]);
    const marked = markDone(format, "plan", text, plan.tasks, { done: true });
    expect(read(marked).items.every(({ done }) => done)).toBe(true);
    expect(markDone(format, "plan", marked, plan.tasks, { done: true }) === marked).toBe(true);
    expect(markDone(format, "plan", marked, plan.tasks, { done: false }) === text).toBe(true);
  },
);
