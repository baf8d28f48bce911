import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { hangs, raises, scenario, stage, writes } from "../support/scenario.ts";
import { attempts, deliver, expectNoRetrySpent, journey } from "./journey.ts";

/** `vendor/my lib` at v1, with `inner` inside it. Its v2 moves both. Their remotes are gone, unless kept. */
function withSubmodules(repo, { keepRemotes = false } = {}) {
  const project = repo.root;
  const make = (name) => {
    repo.root = path.join(repo.scratch, "remotes", name);
    fs.mkdirSync(repo.root, { recursive: true });
    repo.git("init", "-q", "-b", "main");
    return repo.root;
  };
  repo.git("config", "--global", "protocol.file.allow", "always");
  const inner = make("inner");
  const versions = ["1", "2"].map((version) => repo.commit({ "inner.txt": `inner ${version}\n` }));
  const lib = make("lib");
  repo.git("submodule", "add", "-q", inner, "inner");
  for (const [at, commit] of versions.entries()) {
    repo.git("-C", "inner", "checkout", "-q", commit);
    repo.commit({ "lib.txt": `lib ${at + 1}\n` });
    repo.git("tag", `v${at + 1}`);
  }
  repo.root = project;
  repo.git("submodule", "add", "-q", "--name", "the-lib", lib, LIB);
  repo.git("-C", LIB, "checkout", "-q", "v1");
  repo.commit({});
  repo.git("submodule", "update", "-q", "--init", "--recursive");
  if (!keepRemotes) fs.rmSync(path.join(repo.scratch, "remotes"), { recursive: true });
}

const LIB = "vendor/my lib";
const IN = `cd '${LIB}'\n`;
const SHOW = `cat '${LIB}/lib.txt' '${LIB}/inner/inner.txt'`;
const oneSlot = { jobs: 1 };
const patchesIn = (text) => [...text.matchAll(/saved as (.+?\.patch)/g)].map(([, file]) => file);

test("submodules are in every slot with no network, nested ones too, and follow a pointer that a task moves", async () => {
  const run = await journey({
    before: withSubmodules,
    options: oneSlot,
    check: `${SHOW} > "$FLAGS/checked"`,
    tasks: {
      1: `${SHOW} > before.js; ${IN}git checkout -q v2`,
      2: { requires: "1", does: `${SHOW} > after.js; rm -rf .git` },
    },
  });
  expect([run.file("before.js"), run.file("after.js"), run.readFlag("checked")]).toEqual([
    "lib 1\ninner 1",
    "lib 2\ninner 2",
    "lib 2\ninner 2\n",
  ]);
  expect(run.repo.git("rev-parse", `HEAD:${LIB}`)).toBe(run.repo.git("-C", LIB, "rev-parse", "v2"));
});

test.each([
  ["an edit", `${IN}echo mine >> lib.txt; echo mine > new.txt`, LIB],
  ["a commit", `${IN}echo mine >> lib.txt; git commit -qam mine`, LIB],
  ["an edit in a nested one", `${IN}echo mine >> inner/inner.txt`, `${LIB}/inner`],
])(
  "%s in a submodule is refused, saved as a patch, and gone from the next attempt",
  async (_, edit, where) => {
    const run = await scenario({
      before: withSubmodules,
      options: oneSlot,
      check: `! ${SHOW} | grep mine`,
      tasks: { 1: [writes("a") + edit, `${SHOW} > seen`] },
    });
    expect([run.mode, attempts(run), run.file("seen")]).toEqual(["completed", [2], "lib 1\ninner 1"]);
    expect(run.repo.git("diff", "--name-only", "main", run.view.branch)).toBe("a\nseen");
    const { prompt } = run.calls("implementer")[1];
    expect(prompt).toContain(`${where} is a submodule`);
    expect(run.repo.git("status", "--porcelain")).toBe("");
    run.repo.git("-C", where, "apply", patchesIn(prompt)[0]);
    expect(run.repo.git("-C", where, "diff")).toContain("+mine");
  },
);

test("edits in a submodule survive an interruption", async () => {
  const run = await stage({
    before: withSubmodules,
    config: { limits: { retriesPerClass: 0 } },
    tasks: { 1: [`${IN}echo mine >> lib.txt\n${raises("edited")}${hangs}`, writes("a")] },
  });
  await (await (await run.create()).interruptAt("edited")).drive();
  expect(run.repo.read(patchesIn(run.gate.detail)[0])).toContain("+mine");
});

test("what set-up builds in a submodule is kept, is no edit, and is built again when the pointer moves", async () => {
  const run = await journey({
    before: withSubmodules,
    options: {
      ...oneSlot,
      setup: `git submodule update --init --recursive && cd '${LIB}' && cp lib.txt made`,
    },
    check: `${IN}test "$(cat made)" = "$(cat lib.txt)" && test ! -e litter && touch litter`.replace(
      "\n",
      "; ",
    ),
    tasks: { 1: {}, 2: { requires: "1", does: `${IN}git checkout -q v2` } },
  });
  expect(run.repo.exists(`${LIB}/made`)).toBe(false);
});

test("a submodule that a task removes leaves the slots", async () => {
  const run = await scenario({
    before: withSubmodules,
    options: oneSlot,
    check: `test -s .gitmodules || test ! -e '${LIB}'`,
    tasks: { 1: `git rm -q '${LIB}'`, 2: { requires: "1" } },
  });
  expectNoRetrySpent(run);
  expect(run.files()).toEqual([".gitmodules", "2.txt", "README.md"]);
});

test("a submodule that a task moves, or adds, lands as a pointer", async () => {
  const run = await scenario({
    before: (repo) => withSubmodules(repo, { keepRemotes: true }),
    options: oneSlot,
    check: "cat vendor/*/inner/inner.txt",
    tasks: { 1: `git mv '${LIB}' vendor/moved && git submodule add -q "$FLAGS/../remotes/inner" added` },
  });
  expectNoRetrySpent(run);
  expect(run.files()).toEqual([".gitmodules", "README.md", "added", "vendor/moved"]);
});

test("a linked worktree borrows the main checkout's submodules", async () => {
  await journey({
    before: (repo) => {
      withSubmodules(repo);
      repo.git("worktree", "add", "-q", "-b", "feature", "../linked");
      repo.root = path.join(repo.scratch, "linked");
    },
    check: SHOW,
    tasks: { 1: {} },
  });
});

test("a submodule that the user never fetched is set-up's to clone", async () => {
  const run = await scenario({
    before: (repo) => {
      withSubmodules(repo, { keepRemotes: true });
      repo.git("submodule", "deinit", "-q", "--all");
      fs.rmSync(path.join(repo.root, ".git/modules"), { recursive: true });
    },
    options: { ...oneSlot, setup: "git submodule update --init --recursive" },
    check: `${SHOW} > "$FLAGS/checked"`,
    tasks: { 1: {}, 2: { requires: "1", does: `${IN}git checkout -q v2` } },
  });
  expectNoRetrySpent(run);
  expect(run.readFlag("checked")).toBe("lib 2\ninner 2\n");
});

test("files written where a submodule is empty are saved, with or without .gitmodules", async () => {
  const run = await scenario({
    before: (repo) => {
      repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},sub`);
      repo.git("commit", "-qm", "Add a pointer");
    },
    tasks: { 1: [writes("sub/edit", "mine\n"), "ls sub > seen"] },
  });
  expect([run.mode, run.file("seen")]).toEqual(["completed", ""]);
  expect(run.repo.read(patchesIn(run.calls("implementer")[1].prompt)[0])).toContain("+mine");
});

test("a commit that the user's submodule lacks is asked for before any agent is paid", async () => {
  const run = await scenario({
    before: (repo) => {
      withSubmodules(repo, { keepRemotes: true });
      repo.git("-C", "../remotes/lib", "commit", "-q", "--allow-empty", "-m", "Upstream");
      repo.git(
        "update-index",
        "--cacheinfo",
        "160000",
        repo.git("-C", "../remotes/lib", "rev-parse", "HEAD"),
        LIB,
      );
      repo.git("commit", "-qm", "Move the pointer");
    },
    check: SHOW,
    tasks: { 1: {} },
  });
  expect([run.calls(), run.gate.question]).toEqual([
    [],
    expect.stringMatching(/my lib lacks commit.*git fetch/),
  ]);
  run.repo.git("-C", LIB, "fetch", "-q");
  expectNoRetrySpent(await run.answer("retry"));
  await deliver(run);
});
