import fs from "node:fs";
import path from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { afterAll, expect, test } from "vitest";
import { actionOf, mergeToolCall } from "../../src/agents/acp/tool-calls.ts";
import { type Action, judgeAction } from "../../src/agents/permissions.ts";
import { reviewer } from "../agents/fixtures.ts";
import { createRepository } from "../support/repository.ts";

// Commands here are only judged, never run.
const { root, scratch, write, remove } = createRepository({ "src/a.js": "", "links/b.js": "" });
afterAll(remove);
write({ "../outside/note": "", "../AGENTS.md": "", "../change.diff": "" });
fs.symlinkSync(path.join(scratch, "outside"), path.join(root, "links/out"));
fs.symlinkSync(path.join(scratch, "missing"), path.join(root, "links/dangling"));
fs.symlinkSync("loop", path.join(root, "links/loop"));
fs.symlinkSync("../.git", path.join(root, "links/git"));
fs.symlinkSync(root, path.join(scratch, "alias"));

const anchor = {
  ...reviewer,
  artifacts: [path.join(scratch, "AGENTS.md")],
  diff: { path: path.join(scratch, "change.diff") },
};
const approvedCommands = ["npm test", "make lint && make types", "cd src && make", 'test -n "$CI"'];
const judge = (action: Action, folder = root) => judgeAction(action, { folder, anchor, approvedCommands });

test.each([
  ["src/a.js", true, true],
  ["src/new/deep.js", true, true],
  [path.join(scratch, "alias/src/a.js"), true, true],
  [".gitignore", true, true],
  ["..name", true, true],
  ["../AGENTS.md", true, false],
  ["../change.diff", true, false],
  ["../outside/note", false, false],
  [`${root}-sibling/a`, false, false],
  ["links/out/note", false, false],
  ["links/out/../file", false, false],
  ["links/dangling", false, false],
  ["links/loop", false, false],
  ["links/git/config", false, false],
  [".git/hooks/pre-commit", false, false],
  ["src/.GIT/config", false, false],
  ["~/notes", false, false],
])("%s: may be read %s, edited %s", (file, read, edit) => {
  expect(judge({ kind: "read", paths: [file] }).allowed).toBe(read);
  expect(judge({ kind: "edit", paths: ["src/a.js", file] }).allowed).toBe(edit);
});

test.each([
  "npm test",
  'test -n "$CI"',
  "cd src && make",
  "make types",
  "npm  test 2>&1 | tail -n 20",
  `cd ${root} && npm test`,
  "ls -la src; cat src/*.js",
  "git status --short && git --no-pager diff HEAD~1 -- src || git log --oneline -5",
  "grep -rn 'end$' src 2>/dev/null | sort | head",
  "rg -n '[a-z]+Token' src",
  "find . -name '*.js'",
  "sed -n '1,20p' src/a.js",
  "cat ../change.diff",
  "grep -rn /api/users src",
])("%s goes ahead", (command) => {
  expect(judge({ kind: "run", command })).toEqual({ allowed: true });
});

test.each([
  "make",
  "npm test -- --update",
  "npm test && npm publish",
  "ls\ntouch x",
  "ls & touch x",
  "ls | sh",
  "(touch x)",
  "ls $(touch x)",
  'ls "$(touch x)"',
  "ls `touch x`",
  "cat <(touch x)",
  "cat $HOME/notes",
  "cat ~/notes",
  "cat {src,../outside}/note",
  "ls#; touch x",
  "ls \\ 2>&1; touch x",
  "ls 'unclosed; touch x",
  "echo x > src/a.js",
  "echo x >/dev/nullish",
  "cat < ../outside/note",
  "PATH=src ls",
  "./ls",
  "cat ../outside/note",
  "cat links/out/note",
  "ls links/*",
  "ls links/[o]ut",
  "cat */out/note",
  "ls .*",
  "cat .git/config",
  "cd .. && ls",
  "cd && ls",
  "cd links && cat out/note",
  "grep -R x .",
  "grep --file=../outside/note src",
  "rg --pre sh x",
  "sort -o x src/a.js",
  "find . -delete",
  "find . -exec touch x ';'",
  "sed -i 1d src/a.js",
  "sed -n 'w x' src/a.js",
  "git push",
  "git stash",
  "git -c core.pager=sh log",
  "git diff --output=x",
  "git grep -Osh x",
])("%j is asked about", (command) => {
  expect(judge({ kind: "run", command }).allowed).toBe(false);
});

test("even an approved command is asked about outside the slot", () => {
  expect(judge({ kind: "run", command: "npm test", folder: "../outside" })).toEqual({
    allowed: false,
    question: `Run npm test (in ${path.join(scratch, "outside")})`,
  });
});

test("a question is one whole line, and the same from any slot", () => {
  for (const slot of [root, path.join(scratch, "alias"), path.join(scratch, "outside")]) {
    expect(judge({ kind: "run", command: `cd ${slot}\nrm ${slot}/a ${root}2\u001b` }, slot)).toEqual({
      allowed: false,
      question: `Run cd . ⏎ rm ./a ${root}2\\u{1b}`,
    });
  }
});

test.each<[string, Partial<ToolCallUpdate>[], Partial<Action>]>([
  [
    "a request with only the id",
    [{ kind: "execute" }, { rawInput: { command: ["bash", "-lc", "ls"], cwd: "src" } }, {}],
    { kind: "run", command: "ls", folder: "src" },
  ],
  [
    "a request with part of the input",
    [
      { kind: "execute", rawInput: { command: "ls", workdir: ".." } },
      { kind: "other", rawInput: { command: "ls" } },
    ],
    { kind: "run", folder: ".." },
  ],
  ["our tool", [{ kind: "other", title: "mcp__stepwell__submit_result" }], { kind: "submit" }],
  ["another server's tool", [{ kind: "other", title: "mcp__other__submit_result" }], { kind: "other" }],
  [
    "a command titled as our tool",
    [{ kind: "execute", title: "stepwell_submit_result", rawInput: { command: "make" } }],
    { kind: "run" },
  ],
  ["an edit that names no file", [{ kind: "edit", title: "Edit" }], { kind: "other" }],
  ["a move", [{ kind: "move", rawInput: { source: "a", destination: "../b" } }], { paths: ["a", "../b"] }],
])("an ACP tool call is understood: %s", (_, updates, action) => {
  const call = updates.reduce<ToolCallUpdate>(
    (known, update) => mergeToolCall(known, { ...update, toolCallId: "1" }),
    { toolCallId: "1" },
  );
  expect(actionOf(call)).toMatchObject(action);
});
