import fs from "node:fs";
import path from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { afterAll, expect, test } from "vitest";
import { actionOf, mergeToolCall } from "../../src/agents/acp/tool-calls.ts";
import { type Action, judgeAction } from "../../src/agents/policy/permissions.ts";
import { implementer, reviewer } from "../agents/fixtures.ts";
import { createRepository } from "../support/repository.ts";

// Commands here are only judged, never run.
const { root, scratch, write, remove } = createRepository({
  "src/a.js": "",
  "links/b.js": "",
  "package.json": "{}",
  Makefile: "",
  "py/pyproject.toml": "",
  "net/App.csproj": "",
  "rb/Gemfile": "",
});
afterAll(remove);
write({ "../outside/note": "", "../AGENTS.md": "", "../change.diff": "" });
fs.symlinkSync(path.join(scratch, "outside"), path.join(root, "links/out"));
fs.symlinkSync(path.join(scratch, "missing"), path.join(root, "links/dangling"));
fs.symlinkSync("loop", path.join(root, "links/loop"));
fs.symlinkSync("../.git", path.join(root, "links/git"));
fs.symlinkSync(path.join(root, "src/a.js"), path.join(scratch, "outside/back"));
fs.symlinkSync(root, path.join(scratch, "alias"));

const artifacts = [path.join(scratch, "AGENTS.md")];
const anchors = {
  implementer: { ...implementer, artifacts },
  reviewer: { ...reviewer, artifacts, diff: { path: path.join(scratch, "change.diff") } },
};
const approvedCommands = [
  "./check.sh",
  "sh lint.sh && sh types.sh",
  "cd src && sh build.sh",
  'test -n "$CI"',
  "sh <<'EOF'\n./check.sh\nEOF",
];
const judge = (action: Action, role: keyof typeof anchors = "implementer", folder = root) =>
  judgeAction(action, { folder, anchor: anchors[role], approvedCommands });
const verdictOf = (...given: Parameters<typeof judge>): string => {
  const { verdict } = judge(...given);
  return typeof verdict === "string" ? verdict : "refuse";
};

test.each([
  ["src/a.js", "allow", "allow"],
  ["src/new/deep.js", "allow", "allow"],
  [path.join(scratch, "alias/src/a.js"), "allow", "allow"],
  [".gitignore", "allow", "allow"],
  ["..name", "allow", "allow"],
  ["../AGENTS.md", "allow", "refuse"],
  ["../outside/note", "ask", "refuse"],
  ["../outside/back", "allow", "refuse"],
  [`${root}-sibling/a`, "ask", "refuse"],
  ["links/out/note", "ask", "refuse"],
  ["links/out/../file", "ask", "refuse"],
  ["links/dangling", "ask", "refuse"],
  ["links/loop", "ask", "refuse"],
  ["links/git/config", "ask", "refuse"],
  [".git/hooks/pre-commit", "ask", "refuse"],
  ["src/.GIT/config", "ask", "refuse"],
  ["~/notes", "ask", "refuse"],
])("%s: to read %s, to edit %s", (file, read, edit) => {
  expect(verdictOf({ kind: "read", paths: [file] })).toBe(read);
  expect(verdictOf({ kind: "edit", paths: ["src/a.js", file] })).toBe(edit);
});

test.each([
  "./check.sh",
  'test -n "$CI"',
  "cd src && sh build.sh",
  "sh types.sh",
  "./check.sh  2>&1 | tail -n 20",
  "CI=1 timeout 60 ./check.sh",
  `cd ${root} && ./check.sh`,
  "bash -lc 'ls && ./check.sh'",
  "ls -la src; cat src/*.js",
  "ls\nls src",
  "git status --short && git --no-pager diff HEAD~1 -- src || git log --oneline -5",
  "git branch --show-current",
  "grep -rn 'end$' src 2>/dev/null | sort | head",
  "grep -rn 'git push' src",
  "rg -n '[a-z]+Token' src",
  "find . -name '*.js'",
  "sed -n '1,20p' src/a.js",
  "wc -l < src/a.js",
  "cat ../AGENTS.md",
  "grep -rn /api/users src",
  "npm test -- src/a.js",
  "npm run test:unit",
  "npx vitest run -t 'adds up' && npx tsc --noEmit",
  "make -j4 test",
  'npm test; echo "exit: $?" >&2',
  "# Let's test\nset -euo pipefail\nexport CI=1\nnpm test # all of them",
  "node --version && which node && command -v git",
  "pnpm --filter a test && npm test -w a && npm test -- -t install",
  "cd py && PYTHONPATH=. python3.12 -m pytest -k format",
  "cd net && dotnet test",
  "cd rb && bundle exec rspec",
  "[ -f src/a.js ] && diff src/a.js links/b.js | uniq -c",
  "jq .scripts package.json",
  "sed -n '/a/,$p;1p' src/a.js",
  "grep -rn '`a` << 2' . --exclude-dir=.git",
  "find . -path ./.git -prune -o -print",
])("%j goes ahead in any role", (command) => {
  expect([verdictOf({ kind: "run", command }), verdictOf({ kind: "run", command }, "reviewer")]).toEqual([
    "allow",
    "allow",
  ]);
});

test.each([
  "echo x > src/a.js",
  "./check.sh >> out.log 2>&1",
  "mkdir -p src/new && touch src/new/b.js",
  "rm -rf src/*.js",
  "mv src/a.js .",
  "cp ../AGENTS.md src",
  "sed -i 's/a/b/g' src/a.js",
  "git add -A && git commit -m 'Add a thing'",
  'git commit -m "Add a thing\n\ngit push is not run here"',
  "git checkout -- src/a.js",
  "npm install",
  "npx biome check --write .",
  "npm run lint:fix",
  "cd py && black .",
  "sed -i '3d' src/a.js",
  "cat > notes.md <<EOF\ngit push\nEOF",
  "cat <<'EOF' > src/b.js\nlet a = `$b`; // it's\nEOF\nnpm test",
  "git commit -m \"$(cat <<'EOF'\nAdd a thing\nEOF\n)\"",
])("%j goes ahead for the implementer, and is refused to the other roles", (command) => {
  expect(verdictOf({ kind: "run", command })).toBe("allow");
  expect(judge({ kind: "run", command }, "reviewer").verdict).toEqual({
    refuse: expect.stringContaining("The reviewer changes no files"),
  });
});

test("a reviewer reads its diff, and edits nothing", () => {
  expect(verdictOf({ kind: "read", paths: ["../change.diff"] }, "reviewer")).toBe("allow");
  expect(verdictOf({ kind: "read", paths: ["../change.diff"] })).toBe("ask");
  expect(verdictOf({ kind: "edit", paths: ["src/a.js"] }, "reviewer")).toBe("refuse");
});

test("a tool is usual only where the project has its manifest", () => {
  expect(verdictOf({ kind: "run", command: "python -m pytest -x", folder: "py" })).toBe("allow");
  expect(verdictOf({ kind: "run", command: "cd py && python -m pytest -x" })).toBe("allow");
  expect(verdictOf({ kind: "run", command: "python -m pytest -x" })).toBe("ask");
  expect(verdictOf({ kind: "run", command: "cargo test" })).toBe("ask");
});

test.each([
  "sh build.sh",
  "./check.sh --update",
  "node src/a.js",
  "npm install left-pad",
  "npm run deploy",
  "npm run build:deploy",
  "npx some-package",
  "npx tsc --outDir ../outside",
  "npm test --prefix=../outside",
  "make install",
  "NODE_OPTIONS=--inspect npm test",
  "ls & touch x",
  "ls | sh",
  "(touch x)",
  "ls $(touch x)",
  'ls "$(touch x)"',
  "ls `touch x`",
  "cat <(touch x)",
  "cat $HOME/notes",
  "echo x > $PLACE/notes",
  "git config --global user.name",
  "git config --global --get-regexp user x",
  "git config user.name Me",
  "curl -o /dev/null https://example.invalid",
  "rsync -a ../outside/ src",
  "tar -cf src/a.tar -C ../outside .",
  "git -C ../outside status",
  "sed -E -i /old/d src/a.js",
  "cat ~/notes",
  "cat {src,../outside}/note",
  "ls#; touch x",
  "echo 'a'\nsh x\necho 'b'",
  "ls # it's\nsh x\n# it's",
  "cat ../out\\\nside/note",
  "ls # note\nsh x",
  "ls \\ 2>&1; sh x",
  "ls 'unclosed; sh x",
  "cat > notes.md <<EOF\n$(touch x)\nEOF",
  "cat > notes.md <<'EOF'\na\nEOF\nsh x\nEOF",
  "sh <<'EOF'\nls\nEOF",
  "echo '<<EOF\n'; sh x; echo '\nEOF\n'",
  "ls # <<EOF\nsh x\nEOF",
  "git commit -m \"$(cat <<'EOF'\na\nEOF\nsh x\nEOF\n)\"",
  "ls \\ #; sh x",
  "echo \"'`touch x`'\"",
  "uniq src/a.js out",
  "sed -n '/a/w x' src/a.js",
  "npx eslint -o../outside/x",
  "cd py && pytest --cov-report=html:../../outside",
  "npm run build -- --publish always",
  "npm --prefix ../outside test",
  "make build-upload",
  "echo x >/dev/nullish",
  "cat < ../outside/note",
  "PATH=src ls",
  "./ls",
  "cat ../outside/note",
  "cp ../outside/note src",
  `rm -rf ${root}`,
  "ln -s ../outside here",
  "cat links/out/note",
  "ls links/*",
  "ls links/[o]ut",
  "cat */out/note",
  "ls .*",
  "cat .git/config",
  "cd .. && ls",
  "cd && ls",
  "cd links && cat out/note",
  "cd missing; rm ../outside/note",
  "grep -R x .",
  "grep --file=../outside/note src",
  "rg --pre sh x",
  "sort -o x src/a.js",
  "find . -delete",
  "find . -exec touch x ';'",
  "sed -i 's/a/b/w x' src/a.js",
  "sed -n 'w x' src/a.js",
  "git reset --hard",
  "git -c core.pager=sh log",
  "git diff --output=x",
  "git grep -Osh x",
])("%j is asked about", (command) => {
  expect(verdictOf({ kind: "run", command })).toBe("ask");
});

test.each([
  ["git push", /pushed/],
  ["./check.sh && git -C . push origin $BRANCH", /pushed/],
  ["echo 'done'\n/usr/bin/git push", /pushed/],
  ["sudo sh -c 'git push'", /pushed/],
  ["npm test && npm publish --access public", /published/],
  ["npx -y vsce publish", /published/],
  ["python -m twine upload dist/*", /published/],
  ["docker push example", /published/],
  ["gh pr create --fill", /published/],
  ["env -i nice -n 5 timeout -k 5 60 git push", /pushed/],
  ["if git push; then ls; fi", /pushed/],
  ["bash -euo pipefail -c 'eval git push'", /pushed/],
  ["cat > a <<EOF\nb\nEOF\ngit push", /pushed/],
  ["pnpm --filter a publish", /published/],
  ["uv run twine upload x", /published/],
  ["docker buildx build --push .", /published/],
  ["git fetch origin main:main", /branches/],
  ["npm test &> ../outside/log", /outside/],
  ["cp src/dangling links", /outside/],
  ["git stash", /stash alone/],
  ["git branch -f main", /branches/],
  ["git checkout -B main", /branches/],
  ["git tag v1", /tags/],
  ["git update-ref refs/heads/main HEAD", /branches/],
  ["stepwell answer g1 approve", /Only a person/],
  ["npx stepwell@latest skip 1.1", /Only a person/],
  ["echo x > ../outside/note", /outside your working folder/],
  ["ls | tee links/out/note", /outside/],
  ["cp src/a.js ~/a.js", /outside/],
  ["cd .. && rm -r outside", /outside/],
  ["rm -rf .git", /\.git/],
  ["git config --global user.name Me", /own settings/],
  ["git -C . config --system --unset core.editor", /own settings/],
  ["git config set --global user.name Me", /own settings/],
  ["npm install -g left-pad", /own settings/],
  ["npm config set fund false", /own settings/],
  ["go env -w GOFLAGS=-v", /own settings/],
  ["echo x > $HOME/notes", /outside/],
  ["git config --file ../outside/config a.b c", /outside/],
  ["git -C ../outside reset --hard", /outside/],
  ["git clone . ../outside/copy", /outside/],
  ["cp --target-directory=../outside src/a.js", /outside/],
  ["rm --recursive ../outside", /outside/],
  ["/bin/rm -r ../outside $MORE", /outside/],
  ["mkdir -m 700 ../outside/new", /outside/],
  ["ln -s a ../outside/link", /outside/],
  ["sed -E -i.bak 's/a/b/;s/c/d/' ../outside/note", /outside/],
  ["dd if=src/a.js of=../outside/note", /outside/],
  ["truncate -s 0 ../outside/note", /outside/],
  ["rsync -a src/ ../outside", /outside/],
  ["tar -xf a.tar -C ../outside", /outside/],
  ["sort -o ../outside/note src/a.js", /outside/],
  ["curl -o ../outside/note https://example.invalid", /outside/],
  ["find ../outside -name note -delete", /outside/],
])("%j is refused, with the reason", (command, reason) => {
  expect(judge({ kind: "run", command }).verdict).toEqual({ refuse: expect.stringMatching(reason) });
});

test("even an approved command is asked about outside the slot", () => {
  expect(judge({ kind: "run", command: "./check.sh", folder: "../outside" })).toEqual({
    verdict: "ask",
    question: `Run ./check.sh (in ${path.join(scratch, "outside")})`,
  });
});

test("a question is one whole line, and the same from any slot", () => {
  for (const slot of [root, path.join(scratch, "alias"), path.join(scratch, "outside")]) {
    const command = `cd ${slot}\nsh ${slot}/a ${root}2\u001b`;
    expect(judge({ kind: "run", command }, "implementer", slot)).toEqual({
      verdict: "ask",
      question: `Run cd . ⏎ sh ./a ${root}2\\u{1b}`,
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
  [
    "our tool, asked about by its bare name",
    [{ title: "stepwell-submit_result" }, { title: "submit_result" }],
    { kind: "submit" },
  ],
  [
    "a page",
    [{ kind: "fetch", rawInput: { url: "https://docs.example/a?b" } }],
    { description: "Fetch pages from docs.example" },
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
