import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { expect, onTestFinished, test } from "vitest";
import { createPrompts } from "../../src/agents/prompts.ts";
import { validateText } from "../../src/agents/validate.ts";
import type { Anchor, AnchorFailure, ImplementerAnchor } from "../../src/core/anchor.ts";
import { UserError } from "../../src/core/errors.ts";
import { advisor, debuggerAnchor, implementer, PROMPTS, reviewer } from "../agents/fixtures.ts";

const prompts = createPrompts([PROMPTS]);
const RESULT = "/exchange/result.json";

const task = {
  id: "1.2",
  title: "Send the e-mail",
  spec: "Send the link to the account's address.\nSay nothing about whether the account exists.",
  files: ["src/mail.js", "test/mail.test.js"],
  verify: ["node --test test/mail.test.js"],
  requirements: ["R1: A reset link works once."],
  research: ["token-hashing: Use SHA-256."],
};
const setting = {
  phase: { id: 1, title: "Tokens", text: "All that a link needs." },
  tasks: [task],
  rules: ["Stay in this folder."],
  mustNot: ["Do not push."],
  artifacts: ["/run/conventions/AGENTS.md"],
  decisions: [{ id: "d1", summary: "Links expire after an hour." }],
};
const failure = (kind: AnchorFailure["class"]): AnchorFailure => ({
  class: kind,
  summary: "What went wrong.",
  output: kind === "C" ? "not ok 1 - sends the link" : "",
  files: kind === "A" ? [] : ["src/mail.js"],
});
const finding = {
  task: "1.2",
  severity: "critical",
  message: "Logs the token.",
  file: "a.js",
  line: 9,
} as const;

const busyImplementer: ImplementerAnchor = {
  ...implementer,
  ...setting,
  nextRole: "reviewer",
  tasks: [task, ...implementer.tasks],
  attempt: 3,
  level: "L2",
  profile: "backend",
  workflow: "test-first",
  checks: ["npm test", "npm run lint"],
  predecessors: [
    { id: "1.0", title: "Add a store", commit: "0123456789ab", files: ["db.js"], summary: "Added." },
  ],
  commitStyle: ["feat: add login", "fix: trim names"],
  workKept: true,
  conflicts: ["src/index.js"],
  lastFailure: failure("C"),
  direction: "Await the transport.",
  findings: [finding],
  degraded: true,
};

const FULL: Record<string, Anchor> = {
  implementer: busyImplementer,
  reviewer: {
    ...reviewer,
    ...setting,
    askDirection: true,
    diff: { path: "/exchange/change.diff", text: "+send(link)" },
    acceptance: ["No critical finding is open."],
    claims: [{ task: "1.2", summary: "It is in mail.js.", alreadyDone: true }],
    risks: ["Changed outside its files: src/db.js"],
    disputed: ["test/login.test.js: a test was skipped"],
    openFindings: [finding, { severity: "minor", message: "Unclear name." }],
  },
  debugger: {
    ...debuggerAnchor,
    ...setting,
    nextRole: "implementer",
    checks: ["npm test"],
    failures: [failure("A"), failure("B"), failure("C"), failure("conflict")],
  },
  advisor: {
    ...advisor,
    ...setting,
    nextRole: "person",
    gate: {
      question: "Go on with uncommitted changes?",
      detail: "src/mail.js is changed.",
      options: [
        {
          id: "go",
          label: "Go on",
          detail: "Ignores them.",
          risk: "A conflict",
          effort: "None",
          when: "Drafts",
        },
        { id: "no", label: "Pause", detail: "Waits.", text: { required: false, prompt: "Why?" } },
      ],
    },
  },
};

const CASES: Record<string, Anchor> = {
  ...Object.fromEntries(Object.entries(FULL).map(([role, anchor]) => [`${role}-full`, anchor])),
  implementer,
  "implementer-nothing-produced": { ...implementer, profile: "frontend", lastFailure: failure("A") },
  "implementer-files-missing": { ...implementer, profile: "tooling", level: "L0", lastFailure: failure("B") },
  "implementer-conflict": { ...implementer, conflicts: ["src/mail.js"], lastFailure: failure("conflict") },
  "reviewer-specification": { ...reviewer, focus: "specification" },
  "reviewer-quality": { ...reviewer, focus: "quality" },
  "reviewer-direction": { ...reviewer, focus: "direction" },
  debugger: debuggerAnchor,
  advisor,
};

test.each(Object.entries(CASES))("the prompt %s reads as recorded", async (name, anchor) => {
  const text = prompts.brief(anchor, name.endsWith("-full") ? RESULT : undefined);
  await expect(text).toMatchFileSnapshot(`prompts/${name}.txt`);
});

test("a correction reads as recorded, for a result in a file and through the tool", async () => {
  const correction = { problem: "✖ Invalid option\n  → at outcome" };
  const byFile = prompts.correction(implementer, { ...correction, rejected: '{"outcome": "ok"}' }, RESULT);
  await expect(byFile).toMatchFileSnapshot("prompts/correction-file.txt");
  await expect(prompts.correction(reviewer, correction)).toMatchFileSnapshot("prompts/correction-tool.txt");
});

/** The anchor with each free text replaced. */
function rewrite(anchor: Anchor, text: (key: string) => string): Anchor {
  const fixed = ["role", "nextRole", "level", "profile", "workflow", "focus", "class", "severity", "commit"];
  return JSON.parse(JSON.stringify(anchor), (key, value) =>
    typeof value === "string" && !fixed.includes(key) ? text(key) : value,
  );
}

test.each(Object.entries(FULL))("every field of the %s's anchor reaches the prompt", (_, anchor) => {
  const marks: string[] = [];
  const text = prompts.brief(
    rewrite(anchor, (key) => marks[marks.push(`<${key} ${marks.length}>`) - 1] ?? ""),
  );
  expect(marks.filter((mark) => !text.includes(mark))).toEqual([]);
});

test.each(Object.entries(FULL))(
  "quoted text in the %s's prompt stays quoted and is not evaluated",
  (_, full) => {
    const text = "x\n```\n`````\n~~~\n\n# ESCAPED `` {{ 6 | times: 7 }} {% include 'nothing' %} `";
    const own = { rules: [], mustNot: [], acceptance: [], expectedOutput: "" };
    const prompt = prompts.brief({ ...rewrite(full, () => text), ...own });
    const outsideQuotes = new MarkdownIt().render(prompt).replace(/<code>.*?<\/code>/gs, "");
    expect(prompt).toContain("{{ 6 | times: 7 }}");
    expect(outsideQuotes).not.toContain("ESCAPED");
  },
);

test.each(Object.entries(FULL))("the example in the %s's prompt is a valid result", (_, anchor) => {
  const example = /^`(\{.*?\})`/m.exec(prompts.brief(anchor))?.[1] ?? "";
  expect(validateText(anchor.role, example)).toHaveProperty("result");
});

test("Stepwell's own text in an implementer's prompt stays under 4 KB with every section in it", () => {
  const text = prompts.brief(
    rewrite(busyImplementer, () => "x"),
    "x",
  );
  expect(Buffer.byteLength(text)).toBeLessThan(4000);
});

function withOverride(name: string, text: string) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-prompts-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return { file, overridden: createPrompts([path.join(folder, "absent"), folder, PROMPTS]) };
}

test("a project can override a role, using the built-in parts, or one part", () => {
  const role = withOverride(
    "implementer.md",
    'Do {{ tasks[0].title }}.\n{% include "parts/result" %}',
  ).overridden;
  expect(role.brief(implementer)).toMatch(/^Do Store reset tokens\.\n## Your result/);
  expect(role.brief(reviewer)).toBe(prompts.brief(reviewer));
  expect(withOverride("parts/rules.md", "House rules").overridden.brief(reviewer)).toContain("House rules");
});

test.each([
  ["implementer.md", "{{ gaol }}", "undefined variable: gaol"],
  ["implementer.md", "{% if goal %}", "not closed"],
  ["implementer.md", "{{ goal | fense }}", "undefined filter: fense"],
  ["implementer.md", '{% include "parts/absent" %}', "parts/absent"],
  ["parts/rules.md", "{{ gaol }}", "undefined variable: gaol"],
])("a broken %s (%s) is named with its line, and read again once mended", (name, fault, cause) => {
  const { file, overridden } = withOverride(name, `One\nTwo\n${fault}\n`);
  expect(() => overridden.brief(implementer)).toThrow(UserError);
  expect(() => overridden.brief(implementer)).toThrow(`${file}, line 3,`);
  expect(() => overridden.brief(implementer)).toThrow(cause);
  fs.writeFileSync(file, "Mended");
  expect(overridden.brief(implementer)).toContain("Mended");
});
