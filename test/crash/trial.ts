// The run that is crashed: two parallel tasks that conflict, a review with rework, a sign-off and a delivery.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { expect, onTestFinished } from "vitest";
import { identify } from "../../src/host/identity.ts";
import { readJournal } from "../../src/host/journal.ts";
import { killTree } from "../../src/host/kill-tree.ts";
import { isWithin } from "../../src/host/paths.ts";
import { findProcesses } from "../../src/host/process-details.ts";
import { folderWith } from "../support/folder.ts";
import { critical, finds, RESOURCES, stage } from "../support/scenario.ts";
import { leaveWorkInProgress } from "../support/work-in-progress.ts";

/** Every agent and check runs this first. It tells on a predecessor in its slot that is still alive. */
const ARRIVES = `fault() { echo "$*" >> "$FLAGS/faults"; }
last=; [ -e "$FLAGS/slot-$STEPWELL_SLOT" ] && read last < "$FLAGS/slot-$STEPWELL_SLOT"
if [ -n "$last" ] && kill -0 "$last" 2>/dev/null && ps -o stat= -p "$last" | grep -qv Z; then fault "slot $STEPWELL_SLOT still has $last"; fi
echo $$ > "$FLAGS/slot-$STEPWELL_SLOT"
`;
/** An orphan never ends by itself. */
const LINGERS = `if [ -e "$FLAGS/dead-$DRIVER" ]; then exec sleep 600; fi\n`;
/** Tells if what an earlier call of this attempt wrote is gone. */
const edits = (file, line) => `flag="$FLAGS/wrote-$STEPWELL_TASK-$STEPWELL_ATTEMPT-${file}"
if [ -e "$flag" ]; then read kept < ${file}; [ "$kept" = "${line}" ] || fault "task $STEPWELL_TASK lost its edit of ${file}"
else echo "${line}" > ${file}; : > "$flag"; fi
`;
const firstOrLater = (first, later) =>
  `${ARRIVES}if [ "$STEPWELL_ATTEMPT" = 1 ]; then ${first}else ${later}fi\n${LINGERS}`;
const AFTER_ONE_LANDS = `until grep -q '"type":"landed"' "$PROJECT"/.git/stepwell/runs/*/journal.jsonl; do sleep 0.1; done\n`;

const SPEC = {
  files: { "shared.txt": "base\n", "old.txt": "old\n" },
  check: "check",
  options: { jobs: 2 },
  before(repo) {
    leaveWorkInProgress(repo);
    repo.write({
      [path.join(repo.bin, "check")]: `#!/bin/sh\n${ARRIVES}${LINGERS}! grep -q '<<<<' shared.txt\n`,
    });
  },
  reviewer: `${ARRIVES}if [ -e fixed.txt ] || grep -q '"id": *"2"' "$STEPWELL_ANCHOR"; then ${finds()}else ${finds(critical("Fix it", { task: "1" }))}fi\n${LINGERS}`,
  tasks: {
    1: firstOrLater(
      `${edits("shared.txt", "one")}${edits("1.txt", "one")}rm -f old.txt\n`,
      edits("fixed.txt", "fixed"),
    ),
    2: {
      level: "L3",
      does: firstOrLater(
        edits("shared.txt", "two") + edits("2.txt", "two") + AFTER_ONE_LANDS,
        edits("shared.txt", "one and two"),
      ),
    },
  },
};
const RESULT = { "1.txt": "one\n", "2.txt": "two\n", "fixed.txt": "fixed\n", "shared.txt": "one and two\n" };

/** The engine and the driver as one file, in which every step passes through `inStep`. */
export async function bundleDriver() {
  const outfile = path.join(folderWith(), "driver.cjs");
  const contents = `import { perform as real } from "../../src/engine/performers/index.ts";
    import { inStep } from "./points.js";
    export const perform = (step, context) => inStep(step, context, () => real(step, context));`;
  const setup = (bundler) => {
    bundler.onResolve({ filter: /^\.\/performers\/index\.ts$/ }, () => ({
      path: "steps",
      namespace: "watched",
    }));
    bundler.onLoad({ filter: /./, namespace: "watched" }, () => ({
      contents,
      resolveDir: import.meta.dirname,
    }));
  };
  await build({
    entryPoints: [path.join(import.meta.dirname, "driver.js")],
    ...{ outfile, bundle: true, platform: "node", mainFields: ["module", "main"], logLevel: "error" },
    external: ["unpdf", "mammoth"],
    plugins: [{ name: "watched", setup }],
  });
  return outfile;
}

export class Trial {
  static async begin(driver, how = "merge") {
    return new Trial(driver, how, await stage(SPEC));
  }

  /** Where it was stopped so far. */
  stops = [];

  constructor(driver, how, run) {
    Object.assign(this, { driver, how, run, repo: run.repo });
    this.journal = path.join(run.repo.root, ".git/stepwell/runs/demo/journal.jsonl");
    this.before = run.repo.snapshot();
    this.bytesBefore = this.usersBytes();
    onTestFinished(() => this.remove());
  }

  /** The user's files and git's own, read with no process, since this is done after every kill. */
  usersBytes() {
    const { root } = this.repo;
    const names = fs.readdirSync(root).filter((name) => !/^\.(?:git|stepwell)$/.test(name));
    const gits =
      "HEAD index config refs/heads/main refs/heads/feature refs/tags/v1 refs/stash logs/refs/stash";
    return [...names, ...gits.split(" ").map((name) => `.git/${name}`)].map((name) => [
      name,
      fs.readFileSync(path.join(root, name), "latin1"),
    ]);
  }

  async events() {
    return fs.existsSync(this.journal)
      ? (await readJournal(this.journal)).records.flatMap(({ events }) => events)
      : [];
  }

  flagLines(name) {
    return this.run.flagged(name) ? this.run.readFlag(name).split("\n").filter(Boolean) : [];
  }

  /** Drives in a process of its own. Returns the point at which that was killed, or nothing if it got to the end. */
  async go({ stopAt, onPoint } = {}) {
    const { run, repo, how } = this;
    const recorded = (await this.events()).filter(({ type }) => type === "step-ended").map(({ id }) => id);
    run.flag("begun");
    const child = spawn(process.execPath, [this.driver], { cwd: repo.root, env: repo.env, detached: true });
    child.stdin.end(
      JSON.stringify({ resources: RESOURCES, plan: run.plan, options: run.options, how, stopAt }),
    );
    let last = "the start";
    createInterface(child.stdout).on("line", (name) => {
      last = name;
      onPoint?.(name, child);
    });
    const [[exit, signal], errors] = await Promise.all([once(child, "close"), text(child.stderr)]);
    if (signal === "SIGKILL") this.stops.push(last);
    else expect(exit, `${errors}\n${this.story()}`).toBe(0);

    const repeated = this.flagLines("begun").filter((id) => recorded.includes(id));
    expect([...repeated.map((id) => `${id} ran again`), ...this.flagLines("faults")], this.story()).toEqual(
      [],
    );
    if (!(await this.events()).some(({ step }) => step?.kind === "deliver"))
      expect(this.usersBytes(), this.story()).toEqual(this.bytesBefore);
    return signal ? last : undefined;
  }

  story() {
    return `Stopped at:\n${this.stops.slice(-12).join("\n")}\n`;
  }

  async expectNothingRepeated() {
    const events = await this.events();
    const ofType = (type) => events.filter((event) => event.type === type);
    expect(
      {
        attempts: ofType("attempt-made")
          .map(({ unit }) => unit)
          .sort(),
        failures: ofType("attempt-failed").map(({ unit, failure }) => [unit, failure.free]),
        rejections: ofType("reviewed").filter(({ blocking }) => blocking.length > 0).length,
        gates: ofType("gate-opened").map(({ gate }) => gate.kind),
        deliveries: ofType("delivered").map(({ ok, squashed }) => [ok, squashed?.commit]),
      },
      this.story(),
    ).toEqual({
      attempts: ["1", "1", "2", "2"],
      failures: [["2", true]],
      rejections: 1,
      gates: ["sign-off"],
      deliveries: [[true, this.how === "squash" ? this.repo.git("rev-parse", "main") : undefined]],
    });
  }

  async expectDelivered() {
    const { repo, before } = this;
    const after = repo.snapshot();
    const theirs = ({ head, refs, stash, config, status }) => ({
      ...{ head: head.split("\n").at(-1), stash, config, status, staged: repo.git("show", ":mine.txt") },
      refs: refs.filter((line) => !line.endsWith("/main")),
    });
    const found = {
      theirs: theirs(after),
      files: Object.fromEntries(after.files),
      landed: repo
        .git("log", "--format=%(trailers:key=Stepwell-Task,valueonly)", "stepwell/demo")
        .split(/\n+/)
        .sort(),
      commits: Number(repo.git("rev-list", "--count", "feature..main")),
      unlikeBranch: repo.git("diff", "--stat", "main", "stepwell/demo"),
      fsck: repo.git("fsck", "--strict", "--no-dangling"),
      locks: fs
        .readdirSync(path.join(repo.root, ".git"), { recursive: true })
        .filter((name) => /\.lock$|packed-refs\.new/.test(name)),
      orphans: (await this.orphans()).map(({ command }) => command),
    };
    const { "old.txt": _, ...kept } = Object.fromEntries(before.files);
    expect(found, this.story()).toEqual({
      theirs: { ...theirs(before), staged: "staged" },
      files: { ...kept, ...RESULT },
      landed: ["1", "1", "2"],
      commits: this.how === "squash" ? 1 : 3,
      ...{ unlikeBranch: "", fsck: "", locks: [], orphans: [] },
    });
  }

  async orphans() {
    const marked = await findProcesses(({ environment }) =>
      environment.includes(`FLAGS=${this.repo.env.FLAGS}`),
    );
    return marked.filter(({ pid, folder }) => folder && isWithin(this.repo.scratch, folder) && identify(pid));
  }

  async remove() {
    for (const { pid } of await this.orphans()) await killTree(pid);
    this.repo.remove();
  }
}
