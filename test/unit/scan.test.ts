import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findRepository } from "../../src/host/git/repository.ts";
import { scanProject } from "../../src/host/scan.ts";
import { createRepository } from "../support/repository.ts";

function project(files: Record<string, string> = {}) {
  const repository = createRepository(files);
  onTestFinished(repository.remove);
  return {
    ...repository,
    scan: async () => scanProject(await findRepository(repository.root, repository.env)),
  };
}

const many = (amount: number, text: string): Record<string, string> =>
  Object.fromEntries(Array.from({ length: amount }, (_, index) => [`src/${index}.js`, text]));

test("a scan finds the stack, the conventions, the commands and the work in progress", async () => {
  const { git, commit, write, scan } = project({
    "package.json": JSON.stringify({ scripts: { test: "vitest run" }, dependencies: { express: "5" } }),
    "AGENTS.md": "Rules",
    "src/app.ts": "one\n",
    "src/登录.ts": "one\n",
    "api/main.py": "",
    "api/requirements.txt": "FastAPI==1\n",
  });
  git("branch", "merged");
  for (const branch of ["feature/oauth", "stepwell/earlier"]) {
    git("switch", "-c", branch, "main");
    commit({});
  }
  git("switch", "main");
  write({ "src/app.ts": "stashed\n" });
  git("stash", "-m", "mailer");
  write({ "src/登录.ts": "two\n" });
  expect(await scan()).toEqual({
    stack: ["TypeScript", "Python", "Express", "FastAPI", "Node.js"],
    files: 6,
    isNew: false,
    conventions: ["AGENTS.md"],
    setup: [expect.stringContaining("npm install")],
    checks: ["npm test"],
    uncommitted: expect.stringMatching(/^ src\/登录\.ts \| 2 \+-\n 1 file changed/),
    commits: ["Start the project"],
    branches: ["feature/oauth"],
    stashes: ["stash@{0}: On main: mailer"],
  });
});

test("long lists are cut, and a long stat leaves only its total", async () => {
  const { git, commit, write, scan } = project(many(25, "one\n"));
  for (let index = 0; index < 12; index++) {
    commit({}, `Step ${index} ${"x".repeat(300)}`);
    git("branch", `work-${index}`, git("commit-tree", "-p", "HEAD", "-m", "Work", "HEAD^{tree}"));
    write({ "src/0.js": "stashed" });
    git("stash");
  }
  write(many(25, "two\n"));
  const { uncommitted, commits, branches, stashes } = await scan();
  expect(uncommitted).toBe("25 files changed, 25 insertions(+), 25 deletions(-)");
  expect([commits.length, branches.length, stashes.length, commits[0]?.length]).toEqual([5, 10, 10, 200]);
});

test("a file that was only touched is no change, and the index stays as it is", async () => {
  const { root, scan } = project(many(2, "one\n"));
  fs.utimesSync(path.join(root, "src/0.js"), 1000, 1000);
  const index = (): Buffer => fs.readFileSync(path.join(root, ".git/index"));
  const before = index();
  expect((await scan()).uncommitted).toBe("");
  expect(index()).toEqual(before);
});

test("a repository with no commits is scanned", async () => {
  const { git, write, scan } = project();
  git("update-ref", "-d", "HEAD");
  expect(await scan()).toMatchObject({ files: 0, isNew: true, uncommitted: "", commits: [], branches: [] });
  write({ "main.go": "package main\n" });
  git("add", "main.go");
  expect(await scan()).toMatchObject({ stack: ["Go"], uncommitted: expect.stringContaining("main.go") });
});

test("a project is new until it has a source file of its own, tracked or not", async () => {
  const { write, scan } = project({ "README.md": "Soon", ".gitignore": "build/\n" });
  write({ "build/a.js": "", "node_modules/a/index.js": "", ".specify/scripts/plan.sh": "" });
  expect((await scan()).isNew).toBe(true);
  write({ "src/main.rs": "" });
  expect((await scan()).isNew).toBe(false);
});

test("what is unavailable is skipped", async () => {
  const { write, scan } = project({ "package.json": "{" });
  write({ ".git/index": "broken" });
  expect(await scan()).toMatchObject({ files: 0, uncommitted: "", commits: ["Start the project"] });
});
