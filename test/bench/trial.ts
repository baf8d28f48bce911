// A real repository with a workload's plan beside it, and the built CLI run on them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { createRepository } from "../support/repository.ts";
import { JOBS, planText, type Workload } from "./workloads.ts";

export interface Programs {
  cli: string;
  agent: string;
}

export interface Timing {
  wallMs: number;
  checkRuns: number;
  /** From each agent's exit to the start of the next task's agent. */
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

export class Trial {
  readonly plan: string;
  private readonly repository: ReturnType<typeof createRepository>;
  private readonly marks: string;
  private readonly ids: string[];
  private lastBranch?: string;

  constructor(
    private readonly programs: Programs,
    private readonly workload: Workload,
  ) {
    this.repository = createRepository();
    const { scratch, write, commit, git } = this.repository;
    // Packed, as a clone is, and packed now, so that git does not do it in the background while the clock runs.
    git("config", "gc.auto", "0");
    commit(sourceFiles(workload.files));
    git("gc", "--quiet");
    this.plan = path.join(scratch, "plan.md");
    this.marks = path.join(scratch, "marks");
    this.ids = workload.tasks.map((_, index) => `1.${index + 1}`);
    write({
      [this.plan]: planText(workload),
      [this.mark("agent.sh")]: fs.readFileSync(programs.agent, "utf8"),
      [this.mark("review")]: `${workload.review ?? 0}\n`,
      ...Object.fromEntries(
        workload.tasks.map(({ seconds }, index) => [this.mark(`${this.ids[index]}.seconds`), `${seconds}\n`]),
      ),
    });
  }

  private mark(name: string): string {
    return path.join(this.marks, name);
  }

  /** Times a Node process from its start to its exit. */
  node(...args: string[]): { ms: number; stdout: string } {
    const { root, env } = this.repository;
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: root,
      env: { ...env, BENCH: this.marks },
      encoding: "utf8",
    });
    const ms = performance.now() - start;
    assert.equal(status, 0, `node ${args.join(" ")} failed:\n${stdout}${stderr}`);
    return { ms, stdout };
  }

  run(): Timing {
    const { check, review } = this.workload;
    fs.writeFileSync(this.mark("checks"), "");
    const { ms } = this.node(
      ...[this.programs.cli, "run", this.plan, "--yes", "--jobs", `${JOBS}`],
      ...["--agent-command", '. "$BENCH/agent.sh"'],
      ...(check === undefined
        ? []
        : ["--check", `echo >>"$BENCH/checks"${check > 0 ? `; sleep ${check}` : ""}`]),
      ...(review === undefined ? ["--no-review"] : []),
    );
    this.requireAllLanded();
    const at = (name: string): number => fs.statSync(this.mark(name)).mtimeMs;
    return {
      wallMs: ms,
      checkRuns: fs.statSync(this.mark("checks")).size,
      gapsMs: this.ids.slice(1).map((id, index) => at(`${id}.start`) - at(`${this.ids[index]}.end`)),
    };
  }

  /** A fast run counts only if git agrees that it did the work. */
  private requireAllLanded(): void {
    const { git } = this.repository;
    const { mode, branch } = JSON.parse(this.node(this.programs.cli, "status", "--json").stdout);
    assert.equal(mode, "completed");
    assert.notEqual(branch, this.lastBranch, "A second run must be a new run.");
    this.lastBranch = branch;
    assert.equal(Number(git("rev-list", "--count", `main..${branch}`)), this.ids.length);
    assert.deepEqual(
      git("diff", "--name-only", "main", branch).split("\n").sort(),
      this.ids.map((id) => `parts/${id}.txt`).sort(),
    );
  }

  remove(): void {
    this.repository.remove();
  }
}
