import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { PICTURE, pdf } from "../support/documents.ts";
import { CTRL_C, DOWN, ENTER, expectOneMessage, newUser, UP } from "./user.ts";

test("with no terminal, each question exits 3 and the printed commands answer it", async () => {
  const user = await newUser({});
  const first = await user.stepwell("start", "keep", "a", "diary", "--no-research", ...user.planner);
  expect(first.status).toBe(3);
  expect(first.stdout).toContain("(no plan yet)");
  expect(first.stdout).toContain("stepwell answer g1 confirm --run keep-a-diary");
  await user.stepwell("answer", "g1", "confirm");
  expect((await user.stepwell("resume")).stdout).toContain("(1/2) Where are entries kept?");
  await user.stepwell("answer", "g2", "rest");
  expect((await user.stepwell("resume")).stdout).toContain("1.2 List the entries");
  expect((await user.stepwell("resume", "--yes")).status).toBe(0);
  expect(user.plannerCalls().map(({ role }) => role)).not.toContain("researcher");
});

test("with no terminal and nothing given, the goal is a gate", async () => {
  const user = await newUser({});
  expect((await user.stepwell("start", ...user.planner)).status).toBe(3);
  expect((await user.status()).gates).toMatchObject([{ kind: "goal" }]);
});

test("a quick task costs one implementer and one review, whose tokens are unknown and not zero", async () => {
  const user = await newUser({});
  const ending = await user.stepwell(
    "start",
    "--quick",
    "fix the typo",
    "--check",
    "true",
    "--yes",
    ...user.planner,
  );
  expect(ending.status).toBe(0);
  expect(user.plannerCalls().map(({ role }) => role)).toEqual(["implementer", "reviewer"]);
  expect((await user.stepwell("status")).stdout).toMatch(/implementer +1 .* unknown +unknown/);
});

test("a Chinese goal gives a run id and a branch that can be used", async () => {
  const user = await newUser({});
  expect((await user.stepwell("start", "做一个日记应用，支持搜索", "--yes", ...user.planner)).status).toBe(0);
  const { run, branch } = await user.status();
  expect(run).toBe("做一个日记应用-支持搜索");
  expect(user.git("show", `${branch}:task-1.1.txt`)).toBe("An edit");
  expect((await user.stepwell("deliver", "--merge", "--run", run)).status).toBe(0);
  expect(user.exists("task-1.2.txt")).toBe(true);
});

test("list shows an unfinished goal of ws-goal, with a command that starts from it", async () => {
  const user = await newUser({
    ".aiws/goals/diary.state.json": JSON.stringify({ goal_id: "diary", title: "A diary", status: "active" }),
    ".aiws/goals/diary.md": "# A diary\n\nEntries are kept by day.\n",
  });
  const [, words = ""] = /A diary\n +stepwell (.*)/.exec((await user.stepwell("list")).stdout) ?? [];
  expect(words).toBe("start .aiws/goals/diary.md");
  expect((await user.stepwell(...words.split(" "), ...user.planner)).status).toBe(3);
  expect(user.plannerCalls()[0]?.prompt).toContain("Entries are kept by day.");
});

describe("in a folder with no git", () => {
  test.for<[string, string | Buffer | undefined, RegExp]>([
    ["missing.md", undefined, /missing\.md does not exist/],
    ["docs/nothing", undefined, /nothing does not exist/],
    ["empty.md", "\n", /is empty/],
    ["scanned.pdf", pdf([PICTURE]), /probably scanned/],
    ["oversized.md", "word ".repeat(120_000), /more than 500,000 characters/],
  ])("%s is refused with the cause, and nothing is made", async ([name, content, cause]) => {
    const user = await newUser({});
    user.removeGit();
    if (content) fs.writeFileSync(path.join(user.root, name), content);
    expectOneMessage(await user.stepwell("start", name, "--yes", ...user.planner), cause);
    expect(fs.readdirSync(user.root)).toEqual(content ? [name] : []);
  });

  test.for<[string, RegExp]>([
    ["keep a diary --agent-command true", /not a git repository.*--yes/],
    ["keep a diary --yes --agent nobody", /nobody/],
    ["keep a diary --yes --agent-command true --base nowhere", /nowhere/],
    ["--quick --yes --agent-command true", /needs its text/],
  ])("`start %s` leaves it empty", async ([line, cause]) => {
    const user = await newUser({});
    user.removeGit();
    expectOneMessage(await user.stepwell("start", ...line.split(" ")), cause);
    expect(fs.readdirSync(user.root)).toEqual([]);
  });

  test("a broken .git is left as it is", async () => {
    const user = await newUser({});
    fs.rmSync(path.join(user.root, ".git/HEAD"));
    expectOneMessage(await user.stepwell("start", "a diary", "--yes", "--agent", "nobody"), /git repository/);
    expect([user.exists(".git/objects"), user.exists(".git/HEAD")]).toEqual([true, false]);
  });
});

describe.skipIf(process.platform === "win32")("on a terminal", () => {
  test("prompts lead from nothing to a finished branch, and Back changes an answer", async () => {
    const user = await newUser({});
    user.removeGit();
    const run = user.startOnTerminal(["start", ...user.planner], { NO_COLOR: "1" });
    for (const [shown, keys] of [
      [["What do you want to do?"], `keep a diary${ENTER}`],
      [["Create one here"], ENTER],
      [["R2 (should): Entries can be listed.", "Later"], ENTER],
      [["(1/2) Where are entries kept?", "Text files (recommended)", "Later"], ENTER],
      [["(2/2) How are dates shown?", "Back", "Later"], UP + UP + ENTER],
      [["(1/2) Where are entries kept?", "Later"], DOWN + ENTER],
      [["(2/2) How are dates shown?", "Later"], DOWN + DOWN + ENTER],
      [["◆  How are dates shown?"], `As weekdays${ENTER}`],
      [["Which route?", "Later"], ENTER],
      [["1.2 List the entries", "Later"], ENTER],
    ] as const) {
      for (const text of shown) await run.sees(text);
      run.child.stdin.write(keys);
    }
    const { status, stdout } = await run.ended;
    expect(status).toBe(0);
    expect(stdout).toMatch(/Risk +Hard to extend +More to maintain/);
    const told = user.plannerCalls().find(({ role }) => role === "planner")?.prompt;
    expect(told).toMatch(/SQLite[\s\S]*As weekdays/);
    expect(told).not.toContain("Text files");
    expect(user.git("show", "stepwell/keep-a-diary:task-1.2.txt")).toBe("An edit");
  });

  test("Ctrl-C at the offer of a repository makes nothing", async () => {
    const user = await newUser({});
    user.removeGit();
    const run = user.startOnTerminal(["start", "keep a diary", ...user.planner]);
    await run.sees("Create one here");
    run.child.stdin.write(CTRL_C);
    expect((await run.ended).status).toBe(130);
    expect(fs.readdirSync(user.root)).toEqual([]);
  });
});
