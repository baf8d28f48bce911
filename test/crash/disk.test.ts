// Real faults: a small tmpfs in a mount namespace of the test's own, and a limit on the size of files.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { startProgram } from "../support/host-programs.ts";
import { installedCli } from "../support/installed-cli.ts";
import { raises, stage, writes } from "../support/scenario.ts";
import { leaveWorkInProgress } from "../support/work-in-progress.ts";

const cli = await installedCli();
const options = { review: false };
const canMount = spawnSync("unshare", ["-Urm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;
if (!canMount)
  console.warn(
    "SKIPPED: the tests on a real full or read-only disk need Linux, where `unshare -Urm` is allowed.",
  );

/** Moves a folder onto a disk of its own, which only the commands given to the result see. */
async function onSmallDisk({ repo }, folder) {
  fs.mkdirSync(folder, { recursive: true });
  const script = 'cd "$1" && mount -t tmpfs -o size=4m none "$1" && cp -a . "$1" && echo ready && read line';
  const holder = startProgram(["-Urm", "sh", "-c", script, "sh", folder], "unshare");
  expect(await holder.nextLine()).toBe("ready");
  const env = { ...repo.env, DISK: folder, PROJECT: repo.root };
  const [nsenter, mount] = ["nsenter", "mount"].map((name) =>
    spawnSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).stdout.trim(),
  );
  fs.symlinkSync(mount, path.join(repo.bin, "mount"));
  fs.symlinkSync(cli, path.join(repo.bin, "stepwell"));
  return (command) => {
    const args = [
      "-t",
      String(holder.pid),
      "-U",
      "-m",
      "--preserve-credentials",
      "sh",
      "-c",
      `cd "$PROJECT"; exec 2>&1; ${command}`,
    ];
    const { status, stdout } = spawnSync(nsenter, args, { env, encoding: "utf8" });
    return { status, output: stdout.trim(), said: stdout.replace(/\s+/g, " ") };
  };
}

const FILL = 'cat /dev/zero > "$DISK/.filler"';
const FREE = 'rm "$DISK/.filler"';
const [READ_ONLY, WRITABLE] = ["ro", "rw"].map((mode) => `mount -o remount,bind,${mode} "$DISK"`);
const once = (script) => `if [ ! -e "$FLAGS/broke" ]; then ${raises("broke")}${script}; fi\n`;

function expectFinished(inside, files) {
  expect(inside("stepwell resume")).toMatchObject({ status: 0 });
  const [task] = JSON.parse(inside("stepwell status --json").output).tasks;
  expect(task).toMatchObject({ state: "accepted", attempts: 1, lastFailure: null });
  expect(inside("git ls-tree --name-only stepwell/demo; git fsck --no-dangling").output.split("\n")).toEqual(
    files,
  );
}

describe.skipIf(!canMount)("on a real disk", () => {
  const slots = ({ repo }) => repo.env.STEPWELL_HOME;
  const project = ({ repo }) => repo.root;

  test.each([
    ["the slots' disk fills up under an agent", slots, FILL, FREE, "is full"],
    ["the repository's disk fills up under an agent", project, FILL, FREE, "is full"],
    ["the slots' disk turns read-only under an agent", slots, READ_ONLY, WRITABLE, "read-only"],
  ])(
    "%s: the run stops, says why, and resumes with its edits and its retries",
    async (_, disk, fault, mend, cause) => {
      const run = await (
        await stage({ options, tasks: { 1: [`${writes("half")}${fault}; exit 1`, "mv half whole"] } })
      ).create();
      const inside = await onSmallDisk(run, disk(run));
      const stopped = {
        status: 2,
        said: expect.stringMatching(new RegExp(`${cause}.*resume\\. No work was lost`)),
      };
      expect(inside("stepwell resume")).toMatchObject(stopped);
      // While the fault lasts the run can be looked at, and no agent is called.
      expect([inside("stepwell resume"), inside("stepwell status").said, run.calls().length]).toMatchObject([
        stopped,
        expect.stringContaining("Demo"),
        1,
      ]);
      expect(inside(mend).status).toBe(0);
      expectFinished(inside, ["README.md", "whole"]);
    },
  );

  test("an agent that says it is done, though a full disk kept it from writing a file, loses no attempt", async () => {
    // Leaves room for Stepwell's own small writes.
    const nearlyFill = `${FILL}; node -e 'fs.truncateSync(process.argv[1], fs.statSync(process.argv[1]).size - 60000)' "$DISK/.filler"`;
    const does = [writes("half") + nearlyFill, writes("whole")];
    const run = await (await stage({ options, tasks: { 1: { files: ["half", "whole"], does } } })).create();
    const inside = await onSmallDisk(run, slots(run));
    expect(inside("stepwell resume").said).toContain("is full");
    inside(FREE);
    expectFinished(inside, ["README.md", "half", "whole"]);
  });

  test("a check that fails for a full disk is not held against the task", async () => {
    const check = `if [ -e 1.txt ]; then ${once(`${FILL} 2>/dev/null; echo "assertion failed"; exit 1`)}fi`;
    const run = await (
      await stage({ options, check: "sh check.sh", files: { "check.sh": check }, tasks: { 1: {} } })
    ).create();
    const inside = await onSmallDisk(run, slots(run));
    expect(inside("stepwell resume").said).toContain("is full");
    inside(FREE);
    expectFinished(inside, ["1.txt", "README.md", "check.sh"]);
    expect(run.calls().length).toBe(1);
  });

  test("in a read-only repository a run can be read, and what would write says why it cannot", async () => {
    const run = await (await stage({ options, tasks: { 1: {} } })).create();
    const inside = await onSmallDisk(run, project(run));
    inside(READ_ONLY);
    for (const command of ["resume", "pause", "start --quick --yes --agent-command agent Another"])
      expect(inside(`stepwell ${command}`), command).toMatchObject({
        status: 2,
        said: expect.stringContaining("read-only disk"),
      });
    expect(inside("stepwell list && stepwell log").status).toBe(0);
    inside(WRITABLE);
    expectFinished(inside, ["1.txt", "README.md"]);
  });

  test("a delivery that fills the disk is taken back", async () => {
    const run = await stage({
      options,
      files: { a: "old\n", large: "old\n" },
      before: leaveWorkInProgress,
      tasks: { 1: `${writes("a")}${writes("b")}head -c 5000000 /dev/zero | tr -c x x > large` },
    });
    await (await run.create()).drive();
    const inside = await onSmallDisk(run, project(run));
    const look = () =>
      inside("git status --porcelain; git rev-parse HEAD; cat a mine.txt; wc -c large; ls").output;
    const before = look();
    expect(inside("stepwell deliver --merge")).toMatchObject({
      status: 1,
      said: expect.stringMatching(/Not delivered.*left as they are/),
    });
    expect(look()).toBe(before);
    inside('mount -o remount,size=16m "$DISK"');
    expect(inside("stepwell deliver --merge && git diff --quiet stepwell/demo -- a b large")).toMatchObject({
      status: 0,
    });
  });
});

test.skipIf(process.platform === "win32")(
  "a journal that cannot grow stops the run, which resumes when it can",
  async () => {
    const run = await (await stage({ options, tasks: { 1: {}, 2: { requires: "1" } } })).create();
    const journal = path.join(run.repo.root, ".git/stepwell/runs/demo/journal.jsonl");
    // Past the probe of the disk, so that the journal's own write is what fails.
    for (let note = 0; note < 12; note++)
      await run.project.steer(run.id, { type: "note", task: "2", text: "x".repeat(2000) });
    const blocks = Math.ceil(fs.statSync(journal).size / 512) + 4;
    const { status, stderr } = spawnSync("sh", ["-c", `ulimit -f ${blocks}; exec "$0" resume`, cli], {
      cwd: run.repo.root,
      env: run.repo.env,
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/journal\.jsonl has reached the limit/)]);
    await run.drive();
    expect([run.mode, run.landed(), run.view.tasks.map(({ attempts }) => attempts)]).toEqual([
      "completed",
      ["1", "2"],
      [1, 1],
    ]);
  },
);

test("a report that cannot be written is said so in the run's history", async () => {
  const run = await (await stage({ options, tasks: { 1: {} } })).create();
  fs.mkdirSync(path.join(run.repo.root, ".stepwell/runs/demo/report.md"), { recursive: true });
  expect((await run.drive()).mode).toBe("completed");
  expect(await run.history()).toMatch(/The report could not be written: .*report\.md/);
});
