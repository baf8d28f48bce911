import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { answerEditor } from "../../src/engine/plan-reading.ts";

const HEAD = "---\nstepwell: 1\n---\n# Shop\n";
const REQUIREMENTS = "## Requirements\n- R1 (must): A cart.\n- R2 (should): A till.\n";
const plan = (fields) =>
  `${HEAD}${REQUIREMENTS}## Phase 1: Cart\n### 1.1 Store\n- covers: R1\n### 1.2 Show\n${fields}\n### 1.3 Empty\n- requires: 1.2\n## Phase 2: Till\n### 2.1 Pay\n- level: L2\n`;

/** Asks about `text`, which is unsaved, at its `‸`. */
async function ask(about, text, { name = "plan.md", files = {}, named = true } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-editing-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [file, saved] of Object.entries({ [name]: "Saved long ago\n", ...files })) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    if (saved !== undefined) fs.writeFileSync(path.join(folder, file), saved);
  }
  const above = text.split("‸")[0].split("\n");
  const file = path.join(folder, name);
  const unsaved = new Map([[file, text.replace("‸", "")]]);
  return answerEditor({ about, file, named, unsaved, line: above.length, column: above.at(-1).length });
}

const underlined = async (text, options) =>
  (await ask("problems", text, options))?.problems.map(({ line, from, to }) =>
    text.split("\n")[line - 1].slice(from, to),
  );
const offered = async (text, options) =>
  (await ask("suggestions", text, options)).items.map(({ text }) => text);
const meant = async (text, options) => {
  const { entry } = (await ask("mention", text, options)) ?? {};
  return entry && `${entry.kind} ${entry.id}`;
};

describe("problems", () => {
  test.each([
    ["- covers: R2\n- requires: 1.1, 9.9", ["9.9"]],
    ["- covers: R2\n- requires:\n  - 1.1\n  - phase 7", ["7"]],
    ["- covers: R2, R9", ["R9"]],
    ["- covers: R2\n- files: `a.js`, `../b.js`", ["`../b.js`"]],
    ["- covers: R2\n- level: high", ["- level: high"]],
    ["- covers: R2\r\n- **with:** 4.4\r", ["4.4"]],
    ["- size: S", ["- R2 (should): A till."]],
    ["- covers: R2", []],
  ])("of %j are at their cause", async (fields, spans) => {
    expect(await underlined(plan(fields))).toEqual(spans);
  });

  test("of a folder are in their own files, whichever is being edited", async () => {
    const files = { "plan.md": HEAD, "phases/2-till.md": "## Phase 2: Till\n### 2.1 Pay\n- requires: 1.1\n" };
    const found = await ask("problems", "## Phase 1: Cart\n### 1.2 Store\n", {
      name: "phases/1-cart.md",
      files,
    });
    expect(found.files).toHaveLength(3);
    expect(found.problems).toMatchObject([{ file: expect.stringMatching(/2-till\.md$/), line: 3, from: 12 }]);
  });

  test("are found in a file that was never saved, and in a plan that is refused", async () => {
    const options = { name: "Untitled-1", files: { "Untitled-1": undefined }, named: false };
    expect(await underlined("---\nstepwell: 2\n---\n# Shop\n", options)).toEqual(["stepwell: 2"]);
  });

  test("are found in imported plans", async () => {
    const tasks = { tasks: [{ id: 1, title: "Pay", status: "pending", dependencies: [7] }] };
    const json = await ask("problems", JSON.stringify(tasks, null, 2), { name: "tasks.json" });
    expect(json.problems).toMatchObject([{ line: 3, message: expect.stringContaining("7") }]);
    const speckit =
      "# Tasks: Shop\n## Phase 1: Setup\n- [ ] T001 [P] Store\n- [ ] T002 Show (depends on T009)\n";
    expect(await underlined(speckit, { name: "specs/001-shop/tasks.md" })).toEqual([
      "- [ ] T002 Show (depends on T009)",
    ]);
  });

  test.each([
    ["prose", "# Floor plan\n\nTwo rooms.\n", true],
    ["numbered headings", "# Test plan\n## 1.1 Scope\n## 1.1 Risks\n", true],
    ["a list", "# Plan\n\n1. One\n1. Two\n", true],
    ["an example of a plan", `# Manual\n\n\`\`\`markdown\n${plan("- requires: 9")}\`\`\`\n`, true],
    ["a checklist with another name", "- [ ] One\n```\n- [ ] Two\n", false],
    ["an empty file", "", true],
  ])("are not looked for in %s", async (_, text, named) => {
    expect(await ask("problems", text, { named })).toBeUndefined();
  });

  test("of a plain checklist are its errors alone", async () => {
    expect(await underlined("- [ ] One\n<!--\n- [ ] Two\n-->\n")).toEqual([]);
    expect(await underlined("- [ ] One\n```\n- [ ] Two\n")).toEqual(["```"]);
  });
});

describe("suggestions", () => {
  test.each([
    ["- requires: ‸", ["1.1", "2.1", "phase 2", "none"]],
    ["- requires: 1.1, ‸", ["2.1", "phase 2"]],
    ["- 依赖：1.‸", ["1.1", "2.1", "phase 2", "none"]],
    ["- requires:\n  - ‸", ["1.1", "2.1", "phase 2", "none"]],
    ["- requires: 1.1 (‸", ["checkpoint", "accepted"]],
    ["- requires: 1.1 ‸", []],
    ["- with: ‸", ["1.1", "1.3"]],
    ["- covers: ‸", ["R2", "R1"]],
    ["- level: ‸", ["L0", "L1", "L2", "L3"]],
    ["- optional:‸", ["yes", "no"]],
    [
      "- level: L1\n- ‸\n- size: S",
      ["requires", "files", "verify", "covers", "with", "optional", "done", "research"],
    ],
    ["Some prose.\n- ‸", []],
    ["```\n- requires: ‸\n```", []],
  ])("at %j", async (fields, texts) => {
    expect(await offered(plan(fields))).toEqual(texts);
  });

  test("replace the entry that is being typed", async () => {
    expect((await ask("suggestions", plan("- requires: 1.1, phase ‸"))).from).toBe(17);
  });

  test("in a large plan are the nearest hundred, until more is typed", async () => {
    const tasks = Array.from({ length: 300 }, (_, index) => `### 1.${index + 1} Do\n`).join("");
    const near = await ask("suggestions", `${HEAD}${tasks}- requires: ‸`);
    expect([near.items.length, near.items[0].text, near.partial]).toEqual([100, "1.299", true]);
    expect(await offered(`${HEAD}${tasks}- requires: 1.7‸`)).toContain("1.7");
  });

  test("under a phase are only other phases", async () => {
    expect(await offered(`${plan("")}## Phase 3: Bag\n- ‸`)).toEqual(["requires"]);
    expect(await offered(`${plan("")}## Phase 3: Bag\n- requires: ‸`)).toEqual([
      "phase 1",
      "phase 2",
      "none",
    ]);
  });

  test("in a checklist follow “depends on”", async () => {
    expect(await offered("- [ ] T001 Store\n- [ ] T002 Show (depends on ‸")).toEqual(["T001"]);
  });
});

describe("an id", () => {
  test.each([
    ["- requires: 1.‸1 (checkpoint)", "task 1.1"],
    ["- requires: phase ‸2", "phase 2"],
    ["- requires: ‸2 (phase)", "phase 2"],
    ["- covers: r‸1", "requirement R1"],
    ["As R‸2 says.", "requirement R2"],
    ["After 2.‸1.", "task 2.1"],
    ["Retry ‸2 times.", undefined],
    ["- requires: 9.‸9", undefined],
  ])("in %j is %s", async (fields, entry) => {
    expect(await meant(plan(fields))).toBe(entry);
  });

  test("leads to its line, and says what needs it", async () => {
    expect(await ask("mention", plan("- requires: ‸1.1"))).toMatchObject({
      entry: { line: 9 },
      users: ["1.2"],
    });
  });

  test("of a Kiro requirement is not taken for the task of that number", async () => {
    const files = { ".kiro/specs/a/requirements.md": "### Requirement 1\n1. WHEN paid THEN say thanks\n" };
    const text = "# Implementation Plan\n- [ ] 1. Till\n- [ ] 1.1 Pay\n  - _Requirements: 1.‸1_\n";
    expect(await meant(text, { name: ".kiro/specs/a/tasks.md", files })).toBe("requirement 1.1");
  });
});

test("the outline has each phase and task, with its lines", async () => {
  const sections = await ask("outline", plan("- done: yes"));
  expect(sections.map(({ id, line, lastLine, done }) => [id, line, lastLine, done])).toEqual([
    ["1", 8, 8, false],
    ["1.1", 9, 10, false],
    ["1.2", 11, 12, true],
    ["1.3", 13, 14, false],
    ["2", 15, 15, false],
    ["2.1", 16, 18, false],
  ]);
});

test("the work that is left stays on offer while a plan has errors, unless the file is no plan", async () => {
  const { tasks, sections } = await ask("work", plan("- done: yes\n- requires: 9.9"));
  expect([tasks, sections.map(({ id }) => id)]).toEqual([3, ["1", "1.1", "1.3", "2", "2.1"]]);
  expect(await ask("work", "# Test plan\n## 1.1 Scope\n## 1.1 Risks\n")).toBeUndefined();
});
