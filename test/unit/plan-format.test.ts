import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { PlanReading, Task } from "../../src/core/plan.ts";
import { meaningOf } from "../../src/formats/meaning.ts";
import { readPlan } from "../../src/formats/read-plan.ts";

const read = (text: string, independent = false): PlanReading =>
  readPlan([{ text }], { name: "plan", independent });
const own = (body: string): PlanReading => read(`---\nstepwell: 1\n---\n${body}`);
const meaning = (text: string): string[] => [...meaningOf(read(text).plan)];
const layout = ({ plan }: PlanReading): string[] =>
  plan.tasks.map((task) => `${task.phase}/${task.id} ${task.title}`);
const said = ({ problems }: PlanReading): string =>
  problems.map((each) => `${each.severity} ${each.line} ${each.message}`).join("\n");

/** The second task of a plan, whose body starts on line 6. */
function withBody(body: string): { task: Task; problems: string } {
  const reading = own(`### 1.1 First\n### 1.2 Second\n${body}`);
  return { task: reading.plan.tasks[1] as Task, problems: said(reading) };
}

const PLAN = `---
stepwell: 1
---
# Password reset

Users can set a new password.

## Requirements
- R1 (should): A link works once.

## Phase 1: Tokens

### 1.1 Store tokens
- files: \`src/tokens.js\`, \`test/tokens.test.js\`
- level: L2
- size: S
- covers: R1
- research: token-hashing
- verify: \`node --test\`

Store only a hash of each token.

### 1.2 Send the e-mail
- requires: 1.1 (checkpoint)
- with: 1.1

## Phase 2: Docs

### 2.1 Document it
- requires: 1.2, phase 1
- optional: yes
- done: yes
`;

test("every field is read", () => {
  const { plan, problems } = read(PLAN);
  expect(problems).toEqual([]);
  expect(plan).toMatchObject({
    format: "stepwell",
    title: "Password reset",
    goal: "Users can set a new password.",
    requirements: [{ id: "R1", priority: "should", text: "A link works once.", line: 9 }],
    phases: [
      { id: 1, title: "Tokens", requires: [] },
      { id: 2, title: "Docs", requires: [1] },
    ],
    tasks: [
      {
        id: "1.1",
        line: 13,
        files: ["src/tokens.js", "test/tokens.test.js"],
        level: "L2",
        size: "S",
        covers: ["R1"],
        research: ["token-hashing"],
        verify: ["node --test"],
        spec: "Store only a hash of each token.",
      },
      { id: "1.2", requires: [{ id: "1.1", gate: "checkpoint" }], with: "1.1", level: "L1", size: "M" },
      {
        id: "2.1",
        phase: 2,
        requires: [
          { id: "1.2", gate: "accepted" },
          { id: "1", gate: "phase" },
        ],
        optional: true,
        done: true,
      },
    ],
  });
});

test.each<[string, (text: string) => string]>([
  ["CRLF and a BOM", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["no front matter", (text) => text.slice(20)],
  ["blank lines everywhere", (text) => `\n${text.replaceAll("\n", "  \n\n")}`],
  ["no blank lines", (text) => text.replaceAll("\n\n", "\n")],
  ["stars", (text) => text.replace(/^- /gm, "* ")],
  ["numbered bullets", (text) => text.replace(/^- /gm, "1. ")],
  ["no bullets", (text) => text.replace(/^- /gm, "")],
  ["tabs", (text) => text.replace(/^- /gm, "\t+\t")],
  ["bold names", (text) => text.replace(/^- ([a-z]+):/gm, "- **$1**:")],
  ["bold names and colons", (text) => text.replace(/^- ([a-z]+):/gm, "- **$1:**")],
  ["capitals", (text) => text.replace(/^(- [a-z]+:|## Phase|stepwell)/gm, (name) => name.toUpperCase())],
  ["lower-case values", (text) => text.replace("L2", "l2").replace("covers: R1", "covers: r1")],
  [
    "full-width punctuation",
    (text) =>
      text
        .replaceAll(": ", "：")
        .replaceAll(", ", "，")
        .replace(/ \((\w+)\)/g, "（$1）"),
  ],
  [
    "Chinese names",
    (text) => text.replaceAll("requires", "依赖").replace("files", "文件").replaceAll("Phase", "阶段"),
  ],
  ["deeper headings", (text) => text.replace(/^#/gm, "##")],
  ["shallower headings", (text) => text.replace(/^##/gm, "#")],
  ["tasks as deep as phases", (text) => text.replace(/^###/gm, "##")],
  ["one heading too deep", (text) => text.replace("### 1.2", "#### 1.2")],
  ["no space after the hashes", (text) => text.replaceAll("## ", "##")],
  ["an underlined title", (text) => text.replace("# Password reset", "Password reset\n=====")],
  ["the title above the front matter", (text) => `# Password reset\n${text.replace("# Password reset", "")}`],
  ["a rule right under a line", (text) => text.replace("token.\n", "token.\n---\n")],
  ["wrapped lines", (text) => text.replace("a hash", "a\nhash").replace("`, `", "`,\n  `")],
  ["no-break spaces", (text) => text.replaceAll(" ", "\u00a0")],
  ["the word Task", (text) => text.replace(/### (\S+)/g, "### Task $1:")],
  ["comments", (text) => text.replace("L2", "L2 <!-- why? -->\n<!--\n### 9.9 Old\n-->")],
])("a plan means the same with %s", (_, change) => {
  expect(read(change(PLAN)).problems).toEqual([]);
  expect(meaning(change(PLAN))).toEqual(meaning(PLAN));
});

test.each([
  ["L2", "L3"],
  ["a hash", "no hash"],
  [" (checkpoint)", ""],
  ["node --test", "true"],
])("changing %j to %j changes the meaning", (from, to) => {
  expect(meaning(PLAN.replace(from, to))).not.toEqual(meaning(PLAN));
});

describe("headings", () => {
  test.each([
    ["# T\n## Do A\n## Do B", ["1/1.1 Do A", "1/1.2 Do B"]],
    ["# T\n## Overview\nText\n## Tasks\n### Do A\n### Do B", ["1/1.1 Do A", "1/1.2 Do B"]],
    ["# T\n## Base\n### Do A\n## Top\n### Do B", ["1/1.1 Do A", "2/2.1 Do B"]],
    ["# T\n## 1. Base\n### 1.1 A\n## 2. Top\n- requires: none\n### 2.1 B", ["1/1.1 A", "2/2.1 B"]],
    ["# T\n## 1. A\n### Details\n## 2. B\n### How", ["1/1 A", "1/2 B"]],
    ["## Phase 1\n### Notes\nText\n### T1 A\n#### 1. Step\n## Risks\nText", ["1/T1 A"]],
    ["## 第一阶段：基础\n### 1.1 存储\n## 第2阶段\n### ２.１发送", ["1/1.1 存储", "2/2.1 发送"]],
    ["### 1.1 A\n```md\n### 1.2 B\n```\n    # no heading", ["1/1.1 A"]],
    ["## Phase 1\n### 404 page\n### 2FA", ["1/1.1 404 page", "1/1.2 2FA"]],
  ])("%j", (body, tasks) => {
    expect(layout(own(body))).toEqual(tasks);
  });

  test("a task with no id takes one that is free, and says so among numbered tasks", () => {
    const reading = own("## Phase 1\n### Unnumbered\n### 1.1 A");
    expect(layout(reading)).toEqual(["1/1.2 Unnumbered", "1/1.1 A"]);
    expect(said(reading)).toMatch(/^warning 5 .*read as task 1.2/);
  });

  test("an unclosed fence that hides tasks is an error", () => {
    expect(said(own("### 1.1 A\n```js\ncode\n### 1.2 B"))).toMatch(/^error 5 .*never closed/);
  });

  test("checkboxes are text in a task, and reported elsewhere", () => {
    const reading = own("## Phase 1\n- [ ] Stray\n### 1.1 A\n- [ ] Criterion");
    expect(reading.plan.tasks[0]?.spec).toBe("- [ ] Criterion");
    expect(said(reading)).toMatch(/^warning 5 [^\n]*$/);
  });

  test("an ordinary document is no plan", () => {
    expect(said(read("# Tool\n## Install\nText\n## Use\nText"))).toMatch(/no tasks/);
  });
});

describe("phase order", () => {
  const text =
    "## Phase 1\n### 1.1 A\n## Phase 2\n### 2.1 B\n- requires: 1.1\n## Phase 3\n- requires: phase 1\n### 3.1 C\n## Phase 4\nrequires: none\n### 4.1 D";
  test("a phase follows the one before unless it says otherwise", () => {
    expect(read(text).plan.phases.map((phase) => phase.requires)).toEqual([[], [1], [1], []]);
  });
  test("independent drops only what was not declared", () => {
    const { plan } = read(text, true);
    expect(plan.phases.map((phase) => phase.requires)).toEqual([[], [], [1], []]);
    expect(plan.tasks[1]?.requires).toHaveLength(1);
  });
});

describe("fields", () => {
  const after = [{ id: "1.1", gate: "accepted" }];
  test.each<[string, object, RegExp]>([
    ["- requires: none", { requires: [] }, /^$/],
    ["- requires:\n  - 1.1", { requires: after, spec: "" }, /^$/],
    ["Text.\n\n- requires: task 1.1.", { requires: after, spec: "Text." }, /^$/],
    ["- requires: 1 (phase)", { requires: [{ id: "1", gate: "phase" }] }, /Circular/],
    ["- require: 1.1", { requires: after }, /^warning 6 .*read as "requires:"/],
    ["- Depends on: 1.1", { requires: after }, /^warning 6/],
    ["- requires 1.1", { requires: after }, /^warning 6/],
    ["- reqiures: 1.1", { requires: [] }, /^error 6 .*"requires"/],
    ["- requires: the first one", {}, /^error 6 Cannot read/],
    ["- requires: 1.1 (soon)", {}, /^error 6 Cannot read/],
    ["- dependencies: lodash", { spec: "- dependencies: lodash" }, /^warning 6/],
    ["- levle: L2", { level: "L1" }, /^warning 6 .*"level"/],
    ["- level: L7", {}, /^error 6 .*L0, L1, L2 or L3/],
    ["- level: L2\n- level: L0", {}, /^error 7 .*twice/],
    ["Style it:\n- size: 20px", { size: "M", spec: "Style it:\n- size: 20px" }, /^warning 7/],
    ["- A record has\n  - done: true", { done: false }, /^warning 7/],
    ["Research: see the wiki", { research: [], spec: "Research: see the wiki" }, /^warning 6/],
    ["#skip this", { spec: "#skip this" }, /^$/],
    ["- owner: Kim", { spec: "- owner: Kim" }, /^$/],
    ["- files: a.js, .\\src\\b.js (new), docs/", { files: ["a.js", "src/b.js", "docs/"] }, /^$/],
    [
      "- files: `my notes.md` and `src/{a,b}.js`, c.js",
      { files: ["my notes.md", "src/{a,b}.js", "c.js"] },
      /^$/,
    ],
    ["- files: whatever is needed", { files: [] }, /^error 6/],
    ["- verify: `a`, `b c`\n- verify: `d`", { verify: ["a", "b c", "d"] }, /^$/],
    ["- verify: npm test -- a.js", { verify: ["npm test -- a.js"] }, /^$/],
    ["- verify:\n  ```sh\n  cd a\n  make\n  ```", { verify: ["cd a && make"], spec: "" }, /^$/],
    ["- verify: `npm test` passes", { verify: ["npm test"] }, /^warning 6 .*Only the command/],
  ])("%j", (body, fields, problem) => {
    const { task, problems } = withBody(body);
    expect(task).toMatchObject(fields);
    expect(problems).toMatch(problem);
  });

  test.each([
    "make sure it works",
    "npm test passes",
    "go to /login",
    "`reset()` returns a token",
    "运行测试",
  ])("the prose %j is never a command", (prose) => {
    const { task, problems } = withBody(`- verify: ${prose}`);
    expect(task.verify).toEqual([]);
    expect(task.spec).toContain(prose);
    expect(problems).toMatch(/^warning 6 .*Nothing in it is run/);
  });
});

test("a newer version is refused", () => {
  expect(said(read(PLAN.replace("stepwell: 1", "stepwell: 2")))).toMatch(/^error 2 .*Update Stepwell\.$/);
});

test("any text gives a reading in which each task has an id and a phase", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...PLAN.split("\n"),
      "```",
      "<!--",
      "-->",
      "===",
      "#",
      "- [ ] a",
      "    - [x] 1.1 b",
      "- verify:",
    ),
    fc.string({ unit: fc.constantFrom(..."#-[]`:* \t1.x(,）阶") }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (lines) => {
      const { plan, items } = read(lines.join("\n"));
      expect(items).toHaveLength(plan.tasks.length);
      for (const task of plan.tasks) {
        expect(task.id).toMatch(/^[\w.-]+$/);
        expect(plan.phases.map((phase) => phase.id)).toContain(task.phase);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a plan may be titled Notes", () => {
  expect(read("# Notes\nAn app.\n### 1.1 Add a note").plan).toMatchObject({
    title: "Notes",
    goal: "An app.",
  });
});

test.each(["TBD", "`TBD`", "None (docs only)", "N/A"])("files: %s names no file", (value) => {
  expect(read(`### 1.1 a\n- files: ${value}`)).toMatchObject({
    plan: { tasks: [{ files: [] }] },
    problems: [],
  });
});

test.each(["1. a\n2. b", "1. a\n1. b"])("covers finds a requirement by the number of its bullet", (list) => {
  const { plan, problems } = read(`# A\n## Requirements\n${list}\n## Phase 1\n### 1.1 a\n- covers: 1, 2`);
  expect([plan.tasks[0]?.covers, problems]).toEqual([["R1", "R2"], []]);
});
