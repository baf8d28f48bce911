import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { inspectPlan } from "../../src/engine/inspect.ts";
import { formatProblems, loadPlan } from "../../src/host/plan-source.ts";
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
