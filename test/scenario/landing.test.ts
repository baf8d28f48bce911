import { expect, test } from "vitest";
import {
  awaits,
  breaksSum,
  checkRuns,
  counted,
  mendsSum,
  NO_BAD_FILE,
  raises,
  SUM_PROJECT,
  says,
  scenario,
  stage,
  until,
  writes,
} from "../support/scenario.ts";

const afterOthersLand = (count) =>
  `until [ "$(git -C "$PROJECT" rev-list --count main..stepwell/demo)" -ge ${count} ]; do sleep 0.02; done\n`;
const withProject = (repo) => {
  repo.env.PROJECT = repo.root;
};

test("each task lands as one commit, by the user, that names its run and task", async () => {
  const run = await scenario({ check: NO_BAD_FILE, tasks: { 1: {}, 2: {}, 3: { requires: "1, 2" } } });
  expect(run.mode).toBe("completed");
  expect(run.landed().sort()).toEqual(["1", "2", "3"]);
  expect(run.repo.git("log", "-1", "--format=%an <%ae>%n%B", run.task("3").commit)).toBe(
    "Test <test@example.invalid>\nTask 3\n\nStepwell-Run: demo\nStepwell-Task: 3",
  );
  expect(run.view.tip).toBe(run.repo.git("rev-parse", "stepwell/demo"));
  expect(run.view.caveats).toEqual([]);
});

test("an agent that says done and changed nothing never reaches the branch", async () => {
  const run = await scenario({
    check: "true",
    tasks: { 1: says({ outcome: "done", summary: "All done!" }) },
  });
  expect(run.gates).toEqual(["task-failed"]);
  expect(run.gate.question).toContain("changed nothing");
  expect(run.landed()).toEqual([]);
});

test("an agent that leaves the checks red never reaches the branch, and independent work goes on", async () => {
  const run = await scenario({ files: SUM_PROJECT, check: "node --test", tasks: { 1: breaksSum, 2: {} } });
  expect(run.gates).toEqual(["task-failed"]);
  expect(run.task("1")).toMatchObject({ state: "failed", attempts: 3, commit: null });
  expect(run.landed()).toEqual(["2"]);
  expect(run.checkPassesAtEveryTip()).toBe(true);
});

test("a retry gets the failure's output, and finds its earlier edits", async () => {
  const run = await scenario({
    files: SUM_PROJECT,
    check: "node --test",
    tasks: { 1: [breaksSum + writes("notes.md"), `test -e notes.md || exit 1\n${mendsSum}`] },
  });
  expect(run.mode).toBe("completed");
  const { anchor, prompt } = run.calls("implementer")[1];
  expect(anchor).toMatchObject({ attempt: 2, workKept: true, lastFailure: { class: "C" } });
  expect(anchor.lastFailure.files).toContain("sum.js");
  expect(prompt).toContain("-1 == 3");
  expect(run.landed()).toEqual(["1"]);
});

test("two tasks that pass alone and fail together do not both land", async () => {
  const callsTo = (name) => writes("use.test.js", `import { ${name} } from "./sum.js";\n${name}(1, 1);\n`);
  const run = await scenario({
    files: { "package.json": '{"type":"module"}', "sum.js": SUM_PROJECT["sum.js"] },
    check: "node --test",
    before: withProject,
    tasks: { 1: "sed -i s/sum/add/ sum.js", 2: [afterOthersLand(1) + callsTo("sum"), callsTo("add")] },
  });
  expect(run.task("2")).toMatchObject({ state: "accepted", attempts: 2 });
  expect(run.calls("implementer", "2")[1].anchor.lastFailure.output).toContain("merged with what had landed");
  expect(run.checkPassesAtEveryTip()).toBe(true);
});

test.each([
  ["left with its markers", "shared.txt", (text) => writes("shared.txt", `${text}\n`)],
  ["in a binary file", "shared.txt", (text) => `printf '${text}\\0' > shared.txt\n`],
])("a merge conflict %s and passed off as success never reaches the branch", async (_, file, edit) => {
  const run = await scenario({
    files: { [file]: "base\n" },
    check: "true",
    before: withProject,
    tasks: {
      1: edit("one"),
      2: [
        afterOthersLand(1) + edit("two") + writes("two.txt"),
        says({ outcome: "done", summary: "Resolved" }),
      ],
    },
  });
  expect(run.calls("implementer", "2")[1].anchor.conflicts).toEqual([file]);
  expect(run.gates).toEqual(["task-failed"]);
  expect(run.landed()).toEqual(["1"]);
});

test("a conflict that is resolved lands, and costs no retry", async () => {
  const run = await scenario({
    files: { "shared.txt": "base\n" },
    config: { limits: { retriesPerClass: 0 } },
    before: withProject,
    tasks: {
      1: writes("shared.txt", "one\n"),
      2: [
        afterOthersLand(1) + writes("shared.txt", "two\n"),
        `grep -q '<<<<<<<' shared.txt || exit 1\n${writes("shared.txt", "one\ntwo\n")}`,
      ],
    },
  });
  expect(run.mode).toBe("completed");
  expect(run.file("shared.txt")).toBe("one\ntwo");
});

test("many tasks that all edit one undeclared file each get their turn", async () => {
  const run = await scenario({
    files: { "log.txt": "" },
    implementer:
      'grep -v "^[<=>]" log.txt > next; echo "task $STEPWELL_TASK" >> next; sort -u next > log.txt; rm next',
    tasks: Object.fromEntries(Array.from({ length: 14 }, (_, index) => [index + 1, {}])),
  });
  expect(run.mode).toBe("completed");
  expect(run.file("log.txt").split("\n")).toHaveLength(14);
});

async function queueBehindBase(tasks) {
  const run = await stage({
    check: counted(awaits("go") + NO_BAD_FILE),
    options: { review: false, jobs: 8 },
    tasks,
  });
  const driving = (await run.create()).drive();
  await until(async () =>
    (await run.project.view()).tasks.every((task) => task.note === "waits to be checked"),
  );
  run.flag("go");
  return driving;
}

test("all that waits is checked as one batch, and the audit reuses that pass", async () => {
  const run = await queueBehindBase({ 1: {}, 2: {}, 3: {}, 4: {}, 5: {}, 6: {} });
  expect(run.mode).toBe("completed");
  expect(checkRuns(run)).toBe(2);
});

test("a failing batch is bisected, and only the culprit is sent back", async () => {
  const run = await queueBehindBase({
    1: {},
    2: {},
    3: {},
    4: {},
    5: [writes("bad"), `rm bad; ${writes("good")}`],
    6: {},
    7: {},
    8: {},
  });
  expect(run.view.tasks.map((task) => task.attempts)).toEqual([1, 1, 1, 1, 2, 1, 1, 1]);
  expect(run.mode).toBe("completed");
  expect(run.checkPassesAtEveryTip()).toBe(true);
});

test("one batch is checked at a time", async () => {
  const run = await scenario({
    check: 'mkdir "$FLAGS/busy" || touch "$FLAGS/overlap"; sleep 0.05; rmdir "$FLAGS/busy"',
    tasks: { 1: { verify: "test -e 1.txt" }, 2: {}, 3: {}, 4: {}, 5: {} },
  });
  expect([run.mode, run.flagged("overlap")]).toEqual(["completed", false]);
});

test("an ignored file that the agent left cannot make a check pass", async () => {
  const run = await scenario({
    files: { ".gitignore": "secret-sauce\n" },
    tasks: { 1: { verify: "test -e secret-sauce", does: writes("secret-sauce") + writes("a.txt") } },
  });
  expect(run.landed()).toEqual([]);
});

test("what one check leaves behind is gone before the next batch", async () => {
  const run = await scenario({
    files: { ".gitignore": "out\n" },
    check: "test ! -e out && test ! -e stray && touch out stray && echo x >> README.md",
    tasks: { 1: {}, 2: { requires: "1" } },
  });
  expect(run.mode).toBe("completed");
  expect(run.view.caveats).toEqual([]);
});

test("a later check sees what an earlier one built, but not its edits to tracked files", async () => {
  const run = await scenario({
    check: ["touch built; echo edit >> README.md", "test -e built && ! grep -q edit README.md"],
    tasks: { 1: {} },
  });
  expect(run.mode).toBe("completed");
});

test("commits that the agent made itself become the task's one commit", async () => {
  const run = await scenario({
    tasks: {
      1: `${writes("a")}git add -A; git commit -qm one\n${writes("b")}git add -A; git commit -qm two\n${writes("c")}`,
    },
  });
  expect(run.repo.git("rev-list", "--count", "main..stepwell/demo")).toBe("1");
  expect(run.files()).toEqual(["README.md", "a", "b", "c"]);
});

test("odd file names, links and modes land as they are", async () => {
  const does = `${writes("-rf")}${writes("有 空格/文件.txt")}${writes("run.sh")}chmod +x run.sh; rm README.md; node -e 'fs.symlinkSync("run.sh", "README.md")'\n`;
  const run = await scenario({ tasks: { 1: { does, files: ["有 空格/文件.txt"] } } });
  expect(run.mode).toBe("completed");
  expect(run.repo.git("ls-tree", "-r", "--format=%(objectmode)", "stepwell/demo").split("\n")).toEqual([
    "100644",
    "120000",
    "100755",
    "100644",
  ]);
  expect(run.files()).toContain("有 空格/文件.txt");
});

test("the branch stays put while the user has it checked out, and catches up afterwards", async () => {
  const run = await stage({
    tasks: { 1: {}, 2: { requires: "1", does: raises("second") + awaits("go") + writes("b") } },
  });
  const driving = (await run.create()).drive();
  await until(() => run.flagged("second") && run.landed().length === 1);
  run.repo.git("checkout", "-q", "stepwell/demo");
  run.flag("go");
  await driving;
  expect([run.mode, run.landed(), run.repo.git("status", "--porcelain")]).toEqual(["completed", ["1"], ""]);
  expect(run.view.caveats.join()).toContain("behind the run's tip");
  run.repo.git("checkout", "-q", "main");
  await run.drive();
  expect(run.landed()).toEqual(["1", "2"]);
});
