// Each canary is in the test's own scratch folder, beside the project.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createPrompts } from "../../src/agents/prompts.ts";
import { reportFiles } from "../../src/engine/performers/check-output.ts";
import { slugOf } from "../../src/engine/run-name.ts";
import { parseConfig } from "../../src/host/config-file.ts";
import { implementer, PROMPTS } from "../agents/fixtures.ts";
import { filesUnder, folderWith } from "../support/folder.ts";
import { planOf, says, scenario, stage, writes } from "../support/scenario.ts";

const CANARIES = {
  "junit.xml": "canary",
  "report.md": "canary",
  "local.json": "canary",
  "phases/1.md": "canary",
};
const outside = (repo, name = "") => path.join(repo.scratch, "outside", name);
const plant = (repo) =>
  repo.write(Object.fromEntries(Object.entries(CANARIES).map(([name, text]) => [outside(repo, name), text])));
const canaries = (repo) =>
  Object.fromEntries(
    filesUnder(outside(repo)).map((file) => [path.relative(outside(repo), file), repo.read(file)]),
  );

function link(repo, name, target) {
  fs.mkdirSync(path.dirname(path.join(repo.root, name)), { recursive: true });
  fs.symlinkSync(outside(repo, target), path.join(repo.root, name));
}

test.each([
  [".stepwell", ""],
  [".stepwell/runs", ""],
  [".stepwell/runs/demo/report.md", "report.md"],
  [".stepwell/runs/.gitignore", "missing"],
])("with a link at %s, a run is refused before anything is written", async (name, target) => {
  const run = await stage({ tasks: { 1: {} }, before: (repo) => [plant(repo), link(repo, name, target)] });
  await expect(run.create()).rejects.toThrow(/is a symbolic link.*Remove it/);
  expect([canaries(run.repo), (await run.project.list()).runs]).toEqual([CANARIES, []]);
});

test("a link among a run's documents has nothing deleted or overwritten through it", async () => {
  const run = await stage({
    before: (repo) => [plant(repo), link(repo, ".stepwell/runs/add-a/phases", "phases")],
  });
  await run.start("Add a", { quick: true });
  expect(JSON.stringify(run.gate)).toContain("is a symbolic link");
  expect(canaries(run.repo)).toEqual(CANARIES);
});

test("links that an agent leaves lead no write out of its slot, nor out of the slot that checks it", async () => {
  const run = await scenario({
    files: { ".gitignore": "local.json\n", ".worktreeinclude": "local.json\n" },
    config: {
      checks: ["reports/*.xml", "reports", "reports/junit.xml"].map((report) => ({
        command: `true ${report}`,
        report,
      })),
    },
    before(repo) {
      plant(repo);
      repo.write({ "settings/local.json": "{}", ".git/hooks/post-commit": "#!/bin/sh\n" });
      repo.env.OUTSIDE = outside(repo);
    },
    options: { jobs: 1 },
    tasks: {
      1: "rm -rf settings .git; for name in settings reports .git; do node -e \"fs.symlinkSync(process.env.OUTSIDE, '$name')\"; done",
      2: { requires: "1", does: writes("b") },
    },
  });
  expect([run.mode, run.files()]).toEqual(["completed", expect.arrayContaining(["reports", "settings"])]);
  expect(canaries(run.repo)).toEqual(CANARIES);
});

test("no report glob names a file outside the slot or in its git folder", async () => {
  const root = folderWith({ "out/a.xml": "", "slot/.git/a.xml": "", "slot/in/a.xml": "" });
  const slot = path.join(root, "slot");
  for (const [name, target] of [
    ["link", "../out"],
    ["in/link", "../../out"],
    ["git", ".git"],
  ])
    fs.symlinkSync(target, path.join(slot, name));
  const step = fc.constantFrom(
    "..",
    ".",
    "",
    "*",
    "**",
    "in",
    "out",
    "slot",
    "link",
    "git",
    ".git",
    "a.xml",
    "{..,in}",
    root,
  );
  const found = new Set();
  const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
    for (const file of await reportFiles(slot, steps.join("/") || ".")) found.add(fs.realpathSync(file));
  });
  await fc.assert(property, { seed: 1, numRuns: 1500 });
  expect([...found]).toEqual([path.join(slot, "in/a.xml")]);
});

test("a convention file that leads out of the project, or is huge, is named at approval and given to no agent", async () => {
  const run = await scenario({
    files: { "CLAUDE.md": "Be brief.\n", "GEMINI.md": "a".repeat(2 ** 20 + 1) },
    before: (repo) => [plant(repo), link(repo, "AGENTS.md", "report.md")],
    options: { yes: false },
    tasks: { 1: {} },
  });
  expect(run.gate.detail).toMatch(/AGENTS\.md, because it is a link[\s\S]*GEMINI\.md, because it is larger/);
  expect(fs.readdirSync(path.join(run.repo.root, ".git/stepwell/runs/demo/context"))).toEqual(["CLAUDE.md"]);
});

test.each([
  ['{% include "../secret.md" %}', /ENOENT/],
  ['{% include "ROOT/secret.md" %}', /ENOENT/],
  ['{% include "link.md" %}', /ENOENT/],
  ['{% include "implementer" %}', /broken|cannot be read/],
  ["{% for n in (1..1000000000) %}{{ n }}{% endfor %}", /memory alloc limit/],
  ['{% include "huge" %}', /larger than 1 MiB/],
])("the prompt override %s is refused", (template, reason) => {
  const root = folderWith({ "secret.md": "canary", "prompts/huge.md": "a".repeat(2 ** 20 + 1) });
  fs.writeFileSync(path.join(root, "prompts/implementer.md"), template.replace("ROOT", root));
  fs.symlinkSync("../secret.md", path.join(root, "prompts/link.md"));
  expect(() => createPrompts([path.join(root, "prompts"), PROMPTS]).brief(implementer)).toThrow(reason);
});

test("any title gives a run's name that is one plain step of a path and of a ref", () => {
  const piece = fc.oneof(
    fc.constantFrom("..", "/", "\\", "-", ".lock", "@{", "℀", "․․", "CON", "\0"),
    fc.string({ unit: "binary" }),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    expect(slugOf(pieces.join(""))).toMatch(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}-]{0,39}$/u);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("ids, titles, files and results stay text in paths, refs, git's arguments, variables and prompts", async () => {
  const id = '../../../../outside/$(touch "$FLAGS/ran")';
  const text = `--output=../outside/x; \`touch "$FLAGS/ran"\` {% include "none" %} {{ goal }}`;
  const run = await scenario({
    planAt: "prd.json",
    files: {
      "prd.json": JSON.stringify({
        project: text,
        userStories: [{ id, title: text, description: text, priority: 1, passes: false }],
      }),
    },
    before: plant,
    check: "true",
    implementer: `printf %s "$STEPWELL_TASK" > id\n${writes("--all")}${says({ outcome: "done", commitMessage: text, resolved: [id], tasks: [id] })}`,
    reviewer: says({ findings: [{ severity: "minor", task: id, file: id, message: text }] }),
  });
  await run.steer({ type: "deliver", how: "squash" });
  expect([run.mode, run.file("id")]).toEqual(["completed", run.view.tasks[0].id]);
  expect([run.flagged("ran"), canaries(run.repo)]).toEqual([false, CANARIES]);
});

const RUNS = 'touch "$FLAGS/ran"';

test("approval shows each command whole: far along a line, past many tasks, and of a task not selected", async () => {
  const long = `true ${"a".repeat(3000)}; ${RUNS}`;
  const tasks = Object.fromEntries(
    Array.from({ length: 70 }, (_, at) => [at + 1, { verify: `true ${at + 1}` }]),
  );
  const run = await scenario({
    tasks: { ...tasks, 71: { verify: long }, 72: { verify: `true \u001b]; ${RUNS} #\u0007 72` } },
    options: { yes: false, only: ["1"] },
  });
  expect(run.gate.detail).toContain(long);
  // What a terminal would hide is taken out of the command itself.
  expect(run.gate.detail).toContain("check of task 72: true  72");
  expect(run.flagged("ran")).toBe(false);
});

test("a check that an edit changes only by a line break is shown again before it runs", async () => {
  const plan = (check) => `${planOf({ 1: {} })}\n### 2 Second\n- verify:\n  \`\`\`\n  ${check}\n  \`\`\`\n`;
  const run = await (
    await stage({ plan: plan(`true || false\n  true # ${RUNS}`), options: { yes: true } })
  ).create();
  fs.writeFileSync(run.plan, plan(`true || false\n  true #\n  ${RUNS}`));
  await run.drive();
  expect([run.gate?.kind, run.flagged("ran")]).toEqual(["plan-changed", false]);
  expect(run.gate.detail).toContain(RUNS);
});

test.each([
  { agents: { own: { acp: ["sh", "-c", "true \u001b]; false\u0007"] } } },
  { agents: { own: { preset: "claude", env: { NODE_OPTIONS: "\u001b]--require ./a\u0007" } } } },
  { mcpServers: { notes: { command: "sh", args: ["-c", "false\rtrue "] } } },
])("settings cannot hide part of a command from approval: %j", (config) => {
  expect(() => parseConfig(JSON.stringify(config))).toThrow("must not hold control characters");
});
