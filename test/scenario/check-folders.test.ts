import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { awaits, NO_BAD_FILE, raises, says, scenario, writes } from "../support/scenario.ts";

const read = (folder, name) => fs.readFileSync(path.join(folder, name), "utf8");

test("the trees on which two tasks' checks failed open side by side, set up, and keep what was tried", async () => {
  const run = await scenario({
    check: NO_BAD_FILE,
    files: { ".gitignore": "made\n" },
    options: { setup: "echo $STEPWELL_SLOT > made", jobs: 1 },
    tasks: { a: writes("bad", "a"), b: writes("bad", "b") },
  });
  const a = await run.project.openCheck(run.id, "a");
  expect(a).toMatchObject({ command: NO_BAD_FILE, exact: true, variables: { STEPWELL_BASE: run.view.tip } });
  expect(read(a.folder, "made")).toBe(`${a.variables.STEPWELL_SLOT}\n`);
  fs.writeFileSync(path.join(a.folder, "tried"), "mine");

  const b = await run.project.openCheck(run.id, "b", run.task("b").checks[0].log);
  expect((await run.project.openCheck(run.id, "a")).folder).toBe(a.folder);
  expect([read(a.folder, "bad"), read(a.folder, "tried"), read(b.folder, "bad")]).toEqual(["a", "mine", "b"]);

  await run.steer({ type: "cancel" });
  await run.project.clean(run.id);
  expect([a, b].map(({ folder }) => fs.existsSync(folder))).toEqual([false, false]);
  expect(run.repo.git("for-each-ref", `refs/stepwell/${run.id}/checked`)).toBe("");
});

/** Task b's second attempt fails on top of task a, which lands while it is at work. */
async function prunedAfter(debuggerSays) {
  const run = await scenario({
    check: `test ! -e a.js || ${raises("checked").trim()}; ${NO_BAD_FILE}`,
    debugger: says({ cause: "A bad file", ...debuggerSays }),
    tasks: {
      a: awaits("again") + writes("a.js"),
      b: [
        writes("bad"),
        raises("again") + awaits("checked") + writes("bad", "2"),
        `rm bad; ${writes("b.js")}`,
      ],
    },
  });
  const failures = (await run.project.history(run.id, "b")).filter(({ log }) => /-\d+$/.test(log ?? ""));
  const { log } = failures.findLast(({ tone }) => tone === "bad" || tone === "warning");
  const [, tree] = /on tree (\w+)/.exec(await run.project.readLog(run.id, log));
  run.repo.git("update-ref", "-d", `refs/stepwell/${run.id}/candidate`);
  run.repo.git("prune", "--expire=now");
  expect(() => run.repo.git("cat-file", "-e", tree)).toThrow();
  return run.project.openCheck(run.id, "b", log);
}

test("a checked tree that git has pruned is merged again", async () => {
  const { folder, exact } = await prunedAfter({ action: "fail-task" });
  expect([exact, read(folder, "a.js"), read(folder, "bad")]).toEqual([true, "a.js\n", "2"]);
});

test("one that cannot be made again is not passed off as the same", async () => {
  const { folder, exact } = await prunedAfter({ action: "retry", direction: "Remove it" });
  expect([exact, read(folder, "b.js")]).toEqual([false, "b.js\n"]);
});

test("a task that no check has judged has no tree to open", async () => {
  const run = await scenario({ tasks: { a: writes("a.js") } });
  await expect(run.project.openCheck(run.id, "a")).rejects.toThrow("No check has run on task a");
});

test("each of many files that are asked for at once is its own", async () => {
  const names = Array.from({ length: 250 }, (_, index) => `${index}.txt`);
  const run = await scenario({
    files: Object.fromEntries(names.map((name) => [name, name])),
    tasks: { a: writes("a.js") },
  });
  const texts = await Promise.all(
    [...names, "none"].map(async (path) =>
      String(await run.project.readFile({ commit: run.view.tip, path })),
    ),
  );
  expect(texts).toEqual([...names, ""]);
});

test("lines are followed from one version of a file to another", async () => {
  const run = await scenario({
    files: { "a.js": "1\n2\n3\n4\n5\n6\n" },
    tasks: { a: writes("a.js", "0\n@@ -1 +9 @@\n1\n2\nthree\n4\n6\n7\n") },
  });
  const [{ before, after }] = (await run.project.diff(run.id)).files;
  const follow = async (to) =>
    (await run.project.followLines(before, to, [1, 2, 3, 4, 5, 6])).map(
      ({ line, changed }) => `${line}${changed ? "?" : ""}`,
    );
  expect(await follow(after)).toEqual(["3", "4", "5?", "6", "7?", "7"]);
  expect(await follow({ ...after, path: "gone.js" })).toEqual(["1?", "2?", "3?", "4?", "5?", "6?"]);
});
