import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openProject } from "../../src/engine/project.ts";
import { awaits, hangs, RESOURCES, raises, scenario, stage, until, writes } from "../support/scenario.ts";
import { deliver, expectNoRetrySpent, tellsProject, wrapGit } from "./journey.ts";

const GC =
  'git -C "$PROJECT" reflog expire --expire=now --all; git -C "$PROJECT" repack -adq; git -C "$PROJECT" gc -q --prune=now\n';
const DROP_REFS = `git -C "$PROJECT" for-each-ref --format='delete %(refname)' refs/stepwell | git -C "$PROJECT" update-ref --stdin\n`;
const DROP_BRANCH = 'git -C "$PROJECT" branch -qD stepwell/demo\n';
const landed = (file) => `until git -C "$PROJECT" cat-file -e stepwell/demo:${file}; do sleep 0.05; done\n`;
const asked = (run) => `${run.gates} ${run.gate?.question} ${run.gate?.detail}`;

test.each([
  ["its slot", 'rm -rf "$PWD"'],
  ["the pool", 'rm -rf "$STEPWELL_HOME"'],
  ["its slot, which its next write makes again,", 'rm -rf "$PWD"; mkdir -p "$PWD"; echo late > "$PWD/late"'],
])(
  "%s deleted under a working agent costs no retry, and deletes nothing on the branch",
  async (_, remove) => {
    const run = await scenario({ tasks: { 1: [writes("a") + remove, writes("a")] } });
    expect(asked(run)).toMatch(/^fault .*was deleted while it was in use/);
    expectNoRetrySpent(await run.answer("retry"));
    expect(run.files()).toEqual(["README.md", "a"]);
  },
);

test("a slot deleted under a check is no verdict on the task", async () => {
  const run = await scenario({
    check: 'if [ -e a ] && mkdir "$FLAGS/once"; then rm -rf "$STEPWELL_HOME"; fi; test -e README.md',
    tasks: { 1: writes("a") },
  });
  expectNoRetrySpent(run);
  expect([run.flagged("once"), await run.report()]).toEqual([true, expect.not.stringMatching(/flaky/i)]);
});

test("slots deleted between steps are set up again", async () => {
  const run = await scenario({
    options: { jobs: 1, setup: "mkdir -p deps; touch deps/lib" },
    check: "test -e deps/lib",
    tasks: { 1: `${writes("a")}rm -rf ../slot-0` },
  });
  expectNoRetrySpent(run);
});

/** Task 2 is merged, and conflicts. Its second attempt works on a merge that no ref holds. */
const conflicting = (whileResolving = "") => ({
  files: { "shared.txt": "base\n", "both.txt": "1\n2\n3\n4\n5\n6\n7\n8\n" },
  check: "true",
  tasks: {
    1: `${awaits("two")}echo one > shared.txt; sed -i 1s/1/one/ both.txt; touch c`,
    2: [
      `${raises("two")}${writes("b")}${landed("a")}${landed("c")}echo two > shared.txt; sed -i 8s/8/two/ both.txt`,
      `${whileResolving}echo both > shared.txt`,
    ],
    3: `${awaits("two")}${writes("a")}`,
  },
});

function expectAllLanded(run) {
  expect([asked(run), run.mode]).toEqual([" undefined undefined", "completed"]);
  expect([run.files(), run.file("shared.txt"), run.file("both.txt")]).toEqual([
    ["README.md", "a", "b", "both.txt", "c", "shared.txt"],
    "both",
    "one\n2\n3\n4\n5\n6\n7\ntwo",
  ]);
  expect(run.calls("implementer")).toHaveLength(4);
  run.repo.git("fsck", "--no-dangling");
}

test("gc under an agent that works on a merge loses nothing", async () => {
  expectAllLanded(await scenario({ ...conflicting(GC), before: tellsProject }));
});

const GAPS = [
  "commit pack-objects",
  "unpack-objects update-ref",
  "merge-tree commit-tree",
  "commit-tree update-ref",
  "merge-tree read-tree",
];
const pruneOnce = (mark) =>
  `mkdir "$FLAGS/${mark}" 2>/dev/null && env -u GIT_DIR -u GIT_INDEX_FILE "$GIT" -C "$PROJECT" gc -q --prune=now </dev/null`;

test("gc in each gap between making an object and holding it loses nothing", async () => {
  const run = await scenario({
    ...conflicting(),
    before: (repo) => {
      tellsProject(repo);
      const lines = GAPS.map((gap) => {
        const [first, second] = gap.split(" ");
        // One git moves many refs, so that gap is entered from its other end.
        if (second === "update-ref")
          return `case " $* " in *" ${first} "*) "$GIT" "$@" || exit; ${pruneOnce(gap)}; exit 0;; esac`;
        return `case " $* " in *" ${first} "*) touch "$FLAGS/${first}";; *" ${second} "*) [ -e "$FLAGS/${first}" ] && ${pruneOnce(gap)};; esac`;
      });
      wrapGit(repo, lines.sort((one, other) => one.includes("exit 0") - other.includes("exit 0")).join("\n"));
    },
  });
  expectAllLanded(run);
  expect(GAPS.filter(run.flagged)).toEqual(GAPS);
});

test.runIf(process.env.STEPWELL_GC_SWEEP)(
  "gc before each git call of a run in turn loses nothing",
  { timeout: 0 },
  async () => {
    for (let call = 1; ; call++) {
      const run = await scenario({
        ...conflicting(),
        before: (repo) => {
          tellsProject(repo);
          const count = 'echo >> "$FLAGS/calls"; [ "$(wc -l < "$FLAGS/calls")"';
          wrapGit(
            repo,
            `case "$*" in *core.hooksPath*|commit*) ${count} -ge ${call} ] && ${pruneOnce("pruned")};; esac`,
          );
        },
      });
      expectAllLanded(run);
      if (!run.flagged("pruned")) return console.log(`Pruned before each of ${call - 1} calls.`);
    }
  },
);

test("the run's branch deleted mid-run comes back, whatever was pruned", async () => {
  const run = await scenario({
    before: tellsProject,
    tasks: { 1: {}, 2: { requires: "1", does: landed("1.txt") + DROP_BRANCH + GC + writes("b") } },
  });
  expectNoRetrySpent(run);
  expect(run.landed()).toEqual(["1", "2"]);
});

test("the same, with refs/stepwell deleted too", async () => {
  const run = await scenario({
    before: tellsProject,
    options: { review: false },
    tasks: {
      1: awaits("three") + writes("a"),
      2: { requires: "1", does: landed("a") + DROP_REFS + DROP_BRANCH + GC + writes("b") + raises("two") },
      3: raises("three") + awaits("two") + writes("c"),
    },
  });
  expectNoRetrySpent(run);
  expect([run.files(), run.calls("implementer").length]).toEqual([["README.md", "a", "b", "c"], 3]);
  run.repo.git("fsck", "--no-dangling");
});

const stoppedWhileLanding = {
  before: tellsProject,
  check: `if [ -e b ] && mkdir "$FLAGS/landing"; then ${hangs}fi`,
  tasks: { 1: {}, 2: { requires: "1", does: writes("b") } },
};
const shell = (repo, script) => repo.git("-c", `alias.script=!${script}`, "script");

test("with all of the run's refs deleted and pruned, its commits come back from the slots", async () => {
  const run = await (await (await stage(stoppedWhileLanding)).create()).interruptAt("landing");
  shell(run.repo, DROP_REFS + DROP_BRANCH + GC);
  expectNoRetrySpent(await run.drive());
  expect([run.landed(), run.calls("implementer").length]).toEqual([["1", "2"], 2]);
  run.repo.git("fsck", "--no-dangling");
});

test("with the slots gone too, the run names what is lost", async () => {
  const run = await (await (await stage(stoppedWhileLanding)).create()).interruptAt("landing");
  shell(run.repo, `${DROP_REFS}${DROP_BRANCH}${GC}rm -rf "$STEPWELL_HOME"`);
  expect(asked(await run.drive())).toMatch(/^fault.*was pruned from the repository.*cancel the run/);
});

test("a run's base outlives an amend and gc before the run has begun", async () => {
  const run = await (await stage({ before: tellsProject, tasks: { 1: {} } })).create();
  const base = run.repo.git("rev-parse", "HEAD");
  run.repo.git("commit", "-q", "--amend", "-m", "Reworded");
  shell(run.repo, GC);
  expect(run.repo.git("cat-file", "-t", base)).toBe("commit");
});

test("the run's branch checked out in another worktree mid-run stays put, and all the work is delivered", async () => {
  const run = await scenario({
    before: tellsProject,
    tasks: {
      1: {},
      2: {
        requires: "1",
        does: `${landed("1.txt")}git -C "$PROJECT" worktree add -q ../look stepwell/demo\n${writes("b")}`,
      },
    },
  });
  expectNoRetrySpent(run);
  expect([run.landed(), run.repo.git("-C", "../look", "status", "--porcelain")]).toEqual([["1"], ""]);
  await run.steer({ type: "deliver", how: "merge" });
  expect(["1.txt", "b"].map(run.repo.exists)).toEqual([true, true]);
});

/** Stops a run with edits in a slot that nothing has saved, as a kill does. */
async function withUnsavedEdits() {
  const run = await stage({
    planAt: "todo.md",
    plan: "# Demo\n\n- [ ] Do it\n",
    implementer: [`${writes("early")}touch "$FLAGS/broken"\n${raises("edited")}${hangs}`, writes("late")],
  });
  const unwrap = wrapGit(run.repo, '[ ! -e "$FLAGS/broken" ] || exit 128');
  await run.create();
  const stop = new AbortController();
  const driving = run.project.drive(run.id, { signal: stop.signal });
  await until(() => run.flagged("edited"));
  stop.abort();
  await driving;
  unwrap();
  expect(run.repo.git("for-each-ref", "refs/stepwell/demo/work")).toBe("");
  return run;
}

async function finishAt(root, { repo, id }) {
  const project = await openProject(root, { resources: RESOURCES, env: repo.env });
  expect((await project.drive(id)).gates).toEqual([]);
  await project.steer(id, { type: "deliver", how: "merge" });
  expect((await project.drive(id)).tasks[0].attempts).toBe(1);
  return [
    fs.readdirSync(root).filter((name) => /early|late/.test(name)),
    repo.read(`${root}/todo.md`).includes("[x]"),
  ];
}

test("a repository that is moved keeps its slots' unsaved edits, and its plan", async () => {
  const run = await withUnsavedEdits();
  const [was, now] = [run.repo.root, path.join(run.repo.scratch, "renamed")];
  fs.renameSync(was, now);
  expect([await finishAt(now, run), fs.existsSync(was)]).toEqual([[["early", "late"], true], false]);
});

test("a copy of a repository leaves the original's slots and plan alone", async () => {
  const run = await withUnsavedEdits();
  const copy = path.join(run.repo.scratch, "copy");
  fs.cpSync(run.repo.root, copy, { recursive: true });
  expect([await finishAt(copy, run), run.repo.read("todo.md").includes("[x]")]).toEqual([
    [["late"], true],
    false,
  ]);
  expect(await finishAt(run.repo.root, run)).toEqual([["early", "late"], true]);
});

const impatient = { timeouts: { checkSilence: 2 } };
const keepsItsEdit = { 1: [writes("a"), "true"] };

test.each([
  ["pre-commit", "needs a program that is missing", "#!/bin/sh\nlinter --staged\n"],
  ["pre-commit", "hangs", `#!/bin/sh\n${hangs}`],
  ["commit-msg", "has no interpreter", "#!/nowhere/python\n"],
  ["prepare-commit-msg", "fails", "#!/bin/sh\nexit 1\n"],
])("a %s hook that %s is a gate, and costs no retry and no edit", async (name, how, text) => {
  const hook = `.git/hooks/${name}`;
  const run = await scenario({
    config: how === "hangs" ? impatient : undefined,
    before: (repo) => repo.write({ [hook]: text }),
    tasks: keepsItsEdit,
  });
  expect(asked(run)).toMatch(new RegExp(`^fault .*The ${name} hook .*Mend or remove`));
  fs.rmSync(path.join(run.repo.root, hook));
  expectNoRetrySpent(await run.answer("retry"));
  expect(run.files()).toContain("a");
});

test("a squash goes through the commit-msg hook, which may add to the message or refuse it", async () => {
  const run = await scenario({ tasks: { 1: {} } });
  run.repo.write({ ".git/hooks/commit-msg": '#!/bin/sh\necho "no ticket"; exit 1\n' });
  await run.steer({ type: "deliver", how: "squash" });
  expect([await run.history(), run.repo.exists("1.txt")]).toEqual([
    expect.stringContaining("commit-msg hook refused"),
    false,
  ]);
  run.repo.write({ ".git/hooks/commit-msg": '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n' });
  await run.steer({ type: "deliver", how: "squash" });
  expect(run.repo.git("log", "-1", "--format=%B", "main")).toContain("Change-Id: I1");
});

test("a signer that waits for a passphrase is ended, and turning signing off takes effect at once", async () => {
  const run = await stage({
    config: impatient,
    before: (repo) => {
      tellsProject(repo);
      // It answers in slots, and so waits only when a merge is signed.
      const signs = 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature';
      repo.write({
        [`${repo.bin}/signer`]: `#!/bin/sh\nif [ -z "$STEPWELL_SLOT" ]; then ${hangs}fi\n${signs}\n`,
      });
      repo.git("config", "commit.gpgsign", "true");
      repo.git("config", "gpg.program", "signer");
    },
    tasks: { 1: awaits("two") + writes("a"), 2: raises("two") + landed("a") + writes("b") },
  });
  const driving = (await run.create()).drive({ stay: true });
  await until(async () => (await run.refresh()).gate);
  expect(asked(run)).toMatch(/^fault .*could not sign.*did not answer/);
  run.repo.git("config", "commit.gpgsign", "false");
  await run.project.steer(run.id, { type: "answer", gate: run.gate.id, option: "retry" });
  expectNoRetrySpent(await driving);
  await deliver(run);
});

const ANONYMOUS = "[user]\nuseConfigOnly = true\n";

test("with no git identity a run is not created, and one that loses it says so and goes on", async () => {
  const run = await stage({
    tasks: { 1: [`${writes("a")}printf '${ANONYMOUS}' > ~/.gitconfig`, "true"], 2: { requires: "1" } },
    before: (repo) => repo.write({ [`${repo.home}/.gitconfig`]: ANONYMOUS }),
  });
  const introduce = () =>
    run.repo.write({ [`${run.repo.home}/.gitconfig`]: "[user]\nname = A\nemail = a@example.invalid\n" });
  await expect(run.create()).rejects.toThrow("Set user.name and user.email");
  introduce();
  run.script("implementer-2", `${raises("second")}${hangs}`);
  await (await run.create()).interruptAt("second");
  await expect(run.drive()).rejects.toThrow("Set user.name and user.email");
  introduce();
  run.script("implementer-2", writes("b"));
  expectNoRetrySpent(await run.drive());
});

test("an identity that is lost before a merge is a gate", async () => {
  const run = await scenario({
    before: tellsProject,
    tasks: {
      1: awaits("two") + writes("a"),
      2: `${raises("two")}${landed("a")}${writes("b")}printf '${ANONYMOUS}' > ~/.gitconfig`,
    },
  });
  expect(asked(run)).toMatch(/^fault .*Set user.name and user.email/);
  run.repo.git("config", "user.name", "A");
  run.repo.git("config", "user.email", "a@example.invalid");
  expectNoRetrySpent(await run.answer("retry"));
});

test("a git that is too old or missing is named, at the start and on resume", async () => {
  const run = await stage({ tasks: { 1: [writes("a") + raises("begun") + hangs, "true"] } });
  const age = () => wrapGit(run.repo, 'case "$*" in *" version") echo "git version 2.34.1"; exit;; esac');
  let renew = age();
  await expect(run.create()).rejects.toThrow(/needs git 2.38.*2.34.1/);
  renew();
  await (await run.create()).interruptAt("begun");
  renew = age();
  await expect(run.drive()).rejects.toThrow(/needs git 2.38.*2.34.1/);
  fs.renameSync(`${run.repo.bin}/git`, `${run.repo.bin}/gone`);
  await expect(run.drive()).rejects.toThrow("Install git");
  fs.renameSync(`${run.repo.bin}/gone`, `${run.repo.bin}/git`);
  renew();
  expectNoRetrySpent(await run.drive());
  expect(run.files()).toContain("a");
});
