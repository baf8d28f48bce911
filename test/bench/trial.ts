// A real repository with a workload's plan and a scripted agent, and the built CLI run on them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Event } from "../../src/core/events.ts";
import type { State } from "../../src/core/state.ts";
import { fold } from "../../src/engine/ledger.ts";
import { readJournal } from "../../src/host/journal.ts";
import { loadPlan } from "../../src/host/plan-source.ts";
import { createRepository } from "../support/repository.ts";
import { type Ideal, idealOf } from "./ideal.ts";
import type { Workload } from "./workloads.ts";

export interface Timing {
  wallMs: number;
  /** To the process's exit. Leaves out only its start, and the reading of the plan. */
  sinceApprovalMs: number;
  checkRuns: number;
  /** From each agent's exit to the start of the next unit's agent. */
  gapsMs: number[];
}

const FILES_PER_FOLDER = 100;

function sourceFiles(count: number): Record<string, string> {
  const file = (number: number): [string, string] => [
    `src/m${Math.floor(number / FILES_PER_FOLDER)}/f${number}.js`,
    `export const value${number} = ${number};\n`.repeat(20),
  ];
  return Object.fromEntries([
    ["parts/README", "Tasks write here.\n"],
    ...Array.from({ length: count - 1 }, (_, number) => file(number)),
  ]);
}

const sleep = (seconds: number): string => (seconds > 0 ? `sleep ${seconds}\n` : "");

export class Trial {
  readonly repository = createRepository();
  readonly agentCommand = '. "$BENCH/agent"';
  readonly plan: string;
  ideal!: Ideal;

  static use<Result>(
    cli: string,
    workload: Workload,
    use: (trial: Trial) => Promise<Result>,
  ): Promise<Result> {
    return Trial.several(cli, async (create) => use(await create(workload)));
  }

  /** None is removed until all are done: ext4 is slow to make files where others were just deleted. */
  static async several<Result>(
    cli: string,
    use: (create: (workload: Workload) => Promise<Trial>) => Promise<Result>,
  ): Promise<Result> {
    const trials: Trial[] = [];
    try {
      return await use(async (workload) => {
        const trial = new Trial(cli, workload);
        trials.push(trial);
        await trial.script();
        return trial;
      });
    } finally {
      for (const { repository } of trials)
        await fs.promises.rm(repository.scratch, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  private constructor(
    readonly cli: string,
    readonly workload: Workload,
  ) {
    const { scratch, root, write, commit, git, env } = this.repository;
    const { at, text } = workload.plan;
    this.plan = at ? path.join(root, at) : path.join(scratch, "plan.md");
    Object.assign(env, { BENCH: this.mark("") });
    write({ [this.plan]: text });
    // Packed, as a clone is, and packed now, so that git does not do it in the background while the clock runs.
    git("config", "gc.auto", "0");
    commit(sourceFiles(workload.files));
    git("gc", "--quiet");
  }

  mark(name: string): string {
    return path.join(this.repository.scratch, "marks", name);
  }

  /** The agent's shell reads these in with `.`, so an instant task starts no further process. */
  private async script(): Promise<void> {
    const { secondsOf, review = 0 } = this.workload;
    this.ideal = idealOf(this.workload, (await loadPlan(this.plan, { independent: false })).plan);
    const says = (result: object): string => `echo '${JSON.stringify(result)}' >"$STEPWELL_RESULT"\n`;
    const implementers = this.ideal.units.map((tasks) => [
      this.mark(`implementer-${tasks[0]}`),
      [
        ': >"$BENCH/$STEPWELL_TASK.start"\n',
        sleep(tasks.reduce((sum, id) => sum + secondsOf(id), 0)),
        ...tasks.map((id) => `echo 'Task ${id}' >'parts/${id}.txt'\n`),
        says({ outcome: "done", summary: "Wrote the file.", tasks }),
        ': >"$BENCH/$STEPWELL_TASK.end"\n',
      ].join(""),
    ]);
    this.repository.write({
      ...Object.fromEntries(implementers),
      [this.mark("reviewer")]: sleep(review) + says({ findings: [] }),
      [this.mark("agent")]:
        'if [ "$STEPWELL_ROLE" = reviewer ]; then . "$BENCH/reviewer"; else . "$BENCH/implementer-$STEPWELL_TASK"; fi\n',
    });
  }

  /** Times a Node process from its start to its exit. Status 3 is a run that waits for a person. */
  node(...args: string[]): Promise<{ ms: number; stdout: string }> {
    const { root, env } = this.repository;
    const start = performance.now();
    return new Promise((resolve, reject) => {
      const options = { cwd: root, env, maxBuffer: 2 ** 30 };
      execFile(process.execPath, args, options, (error, stdout) =>
        error && error.code !== 3
          ? reject(new Error(`${error.message}\n${stdout.slice(-2000)}`))
          : resolve({ ms: performance.now() - start, stdout }),
      ).stdin?.end();
    });
  }

  stepwell(...args: string[]): ReturnType<Trial["node"]> {
    return this.node(this.cli, ...args);
  }

  get flags(): string[] {
    const { check, review, jobs } = this.workload;
    return [
      ...["--jobs", `${jobs}`, "--agent-command", this.agentCommand],
      ...(check === undefined ? [] : ["--check", `echo >>"$BENCH/checks"\n${sleep(check)}`.trim()]),
      ...(review === undefined ? ["--no-review"] : []),
    ];
  }

  /** Every run is a new one, on the slots that the runs before it made. */
  async run(): Promise<Timing> {
    const began = Date.now();
    fs.writeFileSync(this.mark("checks"), "");
    const { ms } = await this.stepwell("run", this.plan, "--yes", ...this.flags);
    const ended = Date.now();
    const { run, branch, createdAt, gates, tasks } = JSON.parse(
      (await this.stepwell("status", "--json")).stdout,
    );
    assert.ok(createdAt >= began, "A second run must be a new run.");
    assert.deepEqual(
      gates.filter(({ kind }) => kind !== "your-step"),
      [],
    );
    assert.deepEqual(
      tasks.filter(({ attempts }) => attempts > 1),
      [],
    );
    this.requireAllOn(branch);
    const at = (name: string): number => fs.statSync(this.mark(name)).mtimeMs;
    const leads = this.ideal.units.map(([lead]) => lead);
    return {
      wallMs: ms,
      sinceApprovalMs: ended - (await this.approvedAt(run)),
      checkRuns: fs.statSync(this.mark("checks")).size,
      gapsMs: leads.slice(1).map((id, index) => at(`${id}.start`) - at(`${leads[index]}.end`)),
    };
  }

  private async approvedAt(run: string): Promise<number> {
    const journal = path.join(this.repository.root, ".git", "stepwell", "runs", run, "journal.jsonl");
    const { records } = await readJournal<Event>(journal);
    return records.reduce<State | undefined>(fold, undefined)?.approvedAt as number;
  }

  /** So that a delivery has to check its merge again. */
  moveBase(): void {
    this.repository.commit({ "moved.txt": "Moved\n" });
  }

  /** A fast run counts only if git agrees that it did the work. */
  requireAllOn(branch: string): void {
    assert.deepEqual(
      this.repository.git("ls-tree", "--name-only", `${branch}:parts`).split("\n").sort(),
      ["README", ...this.ideal.units.flat().map((id) => `${id}.txt`)].sort(),
    );
  }
}
