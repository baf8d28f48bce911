import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { inspectPlan } from "../../src/engine/inspect.ts";
import { unfinishedGoals } from "../../src/host/goals.ts";
import { formatProblems } from "../../src/host/plan-problems.ts";
import { loadPlan } from "../../src/host/plan-source.ts";
import { folderWith } from "../support/folder.ts";

const options = { independent: false };
const FOLDER = {
  "plan.md":
    "---\nstepwell: 1\n---\n# Shop\nSell.\n## Order of work\nText.\n## Phase 2: Cart\n- requires: none\n\nOutline.",
  "phases/1-base.md": "# Base\n## Schema\n## Seed",
  "phases/2-cart.md": "# Phase 2: Cart\nDetail.\n### 2.1 Add",
  "phases/10-ship.md": "### 10.1 Ship\n- requires: 9.9",
  "phases/._1-base.md": "\0",
};

test("a folder is read in natural order, by either path", async () => {
  const root = folderWith(FOLDER);
  const loaded = await loadPlan(root, options);
  expect(loaded.files.map((file) => path.basename(file))).toEqual([
    "plan.md",
    "1-base.md",
    "2-cart.md",
    "10-ship.md",
  ]);
  expect(loaded.items.map(({ id }) => id)).toEqual(["1.1", "1.2", "2.1", "10.1"]);
  expect(loaded.plan.phases).toMatchObject([
    { id: 1, title: "Base", requires: [] },
    { id: 2, title: "Cart", requires: [], text: "Outline.\n\nDetail.", file: "phases/2-cart.md" },
    { id: 10, requires: [2] },
  ]);
  expect(await loadPlan(path.join(root, "plan.md"), options)).toEqual(loaded);
  for (const given of [root, path.join(root, "plan.md")]) {
    expect(formatProblems(given, loaded.problems)).toContain(
      `${path.join(root, "phases", "10-ship.md")}:1: error: Task 10.1`,
    );
  }
});

test("the digest follows the meaning, not the bytes or the file's name", async () => {
  const root = folderWith({
    "a.md": "- [ ] Add é\n",
    "b.md": "\ufeff\r\n* [ ] Add\r\n  e\u0301\r\n",
    "c.md": "- [x] Add é\n",
  });
  const [a, b, c] = await Promise.all(
    ["a.md", "b.md", "c.md"].map((name) => loadPlan(path.join(root, name), options)),
  );
  expect(a?.digest).toBe(b?.digest);
  expect(a?.digest).not.toBe(c?.digest);
});

test.each([
  ["missing.md", /does not exist/],
  ["empty.md", /is empty/],
  ["wide.md", /UTF-16.*Save it as UTF-8/],
  ["latin.md", /Save it as UTF-8/],
  ["huge.md", /larger than 32 MiB/],
  ["notes", /has no plan\.md.*todo\.md/],
])("%s is refused with its cause", async (name, message) => {
  const root = folderWith({
    "empty.md": " \n",
    "wide.md": Buffer.from("\ufeff- [ ] a", "utf16le"),
    "latin.md": Buffer.from("- [ ] café", "latin1"),
    "huge.md": "",
    "notes/todo.md": "- [ ] a",
  });
  fs.truncateSync(path.join(root, "huge.md"), 33 * 2 ** 20);
  await expect(loadPlan(path.join(root, name), options)).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
});

test("an inspection says whether the plan can be run", async () => {
  const root = folderWith({ ...FOLDER, "todo.md": "- [-] a" });
  expect(await inspectPlan(root, options)).toMatchObject({
    format: "stepwell",
    title: "Shop",
    runnable: false,
  });
  expect(await inspectPlan(path.join(root, "todo.md"), options)).toMatchObject({
    format: "checklist",
    runnable: true,
  });
});

test.each([
  ["specs/001-shop", "speckit", "001-shop", ["spec.md", "plan.md", "constitution.md", "api.yaml"]],
  [".kiro/specs/cart", "kiro", "cart", ["design.md"]],
  ["openspec/changes/add-tax/tasks.md", "openspec", "add-tax", ["proposal.md", "spec.md"]],
  ["shop/.taskmaster", "taskmaster", "next", ["prd.txt"]],
  ["shop/scripts/ralph", "ralph", "shop", []],
  [".gsd", "gsd", "Box", ["plan.md", "phase-1.md", "STACK.md"]],
  [".gsd/plan.md", "gsd", "Box", ["plan.md", "phase-1.md", "STACK.md"]],
])("%s is found, with its documents and its marks", async (given, format, title, documents) => {
  const tasks = [{ id: 1, title: "a", status: "pending" }];
  const root = folderWith({
    "specs/001-shop/tasks.md": "- [ ] T001 a",
    "specs/001-shop/plan.md": "# Design",
    "specs/001-shop/spec.md": "",
    "specs/001-shop/contracts/api.yaml": "",
    ".specify/memory/constitution.md": "",
    ".kiro/specs/cart/tasks.md": "- [ ] 1. a",
    ".kiro/specs/cart/design.md": "",
    "openspec/changes/add-tax/tasks.md": "- [ ] a",
    "openspec/changes/add-tax/proposal.md": "",
    "openspec/changes/add-tax/specs/tax/spec.md": "",
    "shop/.taskmaster/tasks/tasks.json": JSON.stringify({ master: tasks, next: tasks }),
    "shop/.taskmaster/state.json": '{"currentTag": "next"}',
    "shop/.taskmaster/docs/prd.txt": "",
    "shop/scripts/ralph/prd.json": '{"userStories": [{"title": "a", "passes": false}]}',
    ".gsd/state.json":
      '{"project": "Box", "phases": [{"id": 1, "todo": [{"id": "1.1", "lifecycle": "pending"}]}]}',
    ".gsd/plan.md": "Text",
    ".gsd/phases/phase-1.md": "Text",
    ".gsd/research/STACK.md": "Text",
  });
  const loaded = await loadPlan(path.join(root, given), options);
  expect(loaded.plan).toMatchObject({ format, title });
  expect(loaded.documents.map((file) => path.basename(file))).toEqual(documents);
  expect(loaded.marked).toEqual(loaded.files);
});

test("a document past the limit is left out, and named", async () => {
  const root = folderWith({ "tasks.md": "- [ ] T001 [P] a", "research.md": "a".repeat(2 ** 20) });
  expect(await loadPlan(root, options)).toMatchObject({
    documents: [],
    problems: [{ message: expect.stringContaining("research.md") }],
  });
});

test("a problem's path starts at the current folder", () => {
  expect(formatProblems(path.resolve("docs/a.md"), [{ severity: "error", line: 2, message: "No." }])).toBe(
    `${path.join("docs", "a.md")}:2: error: No.`,
  );
});

test("a goal is unfinished until its status is complete", async () => {
  const goals = {
    a: '\ufeff{"title": "Cart", "status": "paused"}',
    b: '{"status": "complete"}',
    c: "broken",
  };
  const root = folderWith(
    Object.fromEntries(
      Object.entries(goals).flatMap(([id, state]) => [
        [`.aiws/goals/${id}.state.json`, state],
        [`.aiws/goals/${id}.md`, "Goal"],
      ]),
    ),
  );
  expect(await unfinishedGoals(root)).toEqual([
    { title: "Cart", path: path.join(root, ".aiws", "goals", "a.md") },
  ]);
  expect(await unfinishedGoals(folderWith())).toEqual([]);
});
