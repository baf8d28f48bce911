import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expectOneMessage, newUser, planOf } from "./user.ts";

const TWO_PHASES = `${planOf("First\n- verify: `test -f task-1.1.txt`", "Second")}\n## Phase 2: More\n\n### 2.1 Third\n`;

test("a finished run is read by task and by phase, and a comment on a line becomes rework", async () => {
  const user = await newUser({ "plan.md": TWO_PHASES, "docs/keep.md": "Kept\n" });
  await user.stepwell(...user.runPlan, "--yes");
  const [all, task, phase, details, opened] = await Promise.all(
    ["diff", "diff 1.2", "diff --phase 1 --stat", "status 1.1", "open 1.1"].map(
      async (line) => (await user.stepwell(...line.split(" "))).stdout,
    ),
  );
  expect(all).toBe(`${user.git("diff", "main", "stepwell/diary")}\n`);
  expect(task.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/task-1.2.txt"]);
  expect(phase).toBe("  task-1.1.txt  +1 -0\n  task-1.2.txt  +1 -0\n2 files, +2 -0\n");
  expect(details).toContain("✓ test -f task-1.1.txt (passed, ");
  expect(fs.readdirSync(opened.trim())).toContain("task-1.1.txt");
  expect(fs.readdirSync(opened.trim())).not.toContain("task-2.1.txt");

  const refusals = {
    "comment task-1.2.txt:2 Why": /has 1 line, and no line 2/,
    "comment docs/keep.md:1 Why": /no change to docs\/keep\.md/,
    "comment task-1.2.txt:1 --task 1.1 Why": /Task 1\.1 has made no change/,
    "comment secon Why": /neither a task[\s\S]*Did you mean 1\.2 \(Second\)\?/,
    "diff 2,1": /Did you mean 2\.1 \(Third\)\?/,
    "diff --phase 3": /no phase 3\. Its phases: 1, 2\./,
    "diff --run dairy": /Did you mean diary/,
  };
  await Promise.all(
    Object.entries(refusals).map(async ([line, message]) =>
      expectOneMessage(await user.stepwell(...line.split(" ")), message),
    ),
  );
  expect((await user.status()).mode).toBe("completed");

  const docs = path.join(user.root, "docs");
  expect((await user.stepwell("-C", docs, "comment", "../task-1.2.txt:1", "Say", "more")).status).toBe(0);
  expect((await user.stepwell("status", "1.2")).stdout).toContain("your comment, task-1.2.txt:1: Say more");
  expect((await user.stepwell("resume")).status).toBe(0);
  expect(await user.agentStarted("1.2")).toContain("Say more");
  expect((await user.status()).tasks.map(({ attempts }) => attempts)).toEqual([1, 2, 1]);
});

test("diff agrees with git on renames, deletions, binary files, modes and odd names", async () => {
  const user = await newUser({
    "plan.md": planOf("First"),
    "old.txt": "a\nb\nc\nd\n",
    "gone.txt": "x\n",
    "mode.txt": "y\n",
  });
  const edits =
    "mv old.txt 'new 名.txt'; rm gone.txt; chmod +x mode.txt; printf '\\0' > z.bin; printf end > '*'";
  await user.stepwell("run", "plan.md", "--agent-command", edits, "--check", "true", "--no-review", "--yes");
  const { files, patch } = JSON.parse((await user.stepwell("diff", "--json")).stdout);
  const pieces = (text) => text.split(/(?=diff --git )/).sort();
  expect(pieces(patch)).toEqual(
    pieces(`${user.git("-c", "core.quotePath=false", "diff", "main", "stepwell/diary")}\n`),
  );
  expect(files).toMatchObject([
    { path: "*", added: 1 },
    { path: "gone.txt", removed: 1 },
    { path: "mode.txt", added: 0 },
    { path: "new 名.txt", from: "old.txt" },
    { path: "z.bin", binary: true },
  ]);
});
