// Runs checks on a commit, in the slot that no agent touches.
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import picomatch from "picomatch";
import type { CheckResult } from "../../core/checks.ts";
import { judge, type Observation } from "../../core/judge.ts";
import { isRed } from "../../core/stages/commands.ts";
import type { PlannedCheck } from "../../core/steps.ts";
import { fromProject, fromTop } from "../../core/subfolder.ts";
import { checkIsAbsent, missingProgram } from "../../host/detect/programs.ts";
import { readJson } from "../../host/files.ts";
import { Budget } from "../../host/log-budget.ts";
import { runShell } from "../../host/process.ts";
import { CHECK_SLOT } from "../../host/slots/pool.ts";
import {
  commandOptions,
  describeEnding,
  prepareSlot,
  projectFolder,
  SetupFailure,
} from "../../host/slots/setup.ts";
import type { Slot } from "../../host/slots/slot.ts";
import { Head, observe, REPORTS_TOO_LARGE, reportFiles } from "./check-output.ts";
import { type Performer, type StepContext, slotUse, withLog } from "./context.ts";

const SCRIPT_PLACES = [
  "*package.json",
  "*akefile",
  "*.sh",
  "*.toml",
  "*.config.*",
  "*.gradle*",
  "*pom.xml",
  "*conftest.py",
  "scripts/",
  "bin/",
  "tools/",
];
const observations = new Budget(/\.json$/);

export interface Round {
  /** Starts the names of its logs. */
  name: string;
  commit: string;
  tree?: string;
  /** The commit that the work started from. */
  base: string;
  checks: PlannedCheck[];
  /** Trust no cached pass, and try set-up even with no check to run. */
  afresh?: boolean;
  stopAtFailure?: boolean;
  /** Run what failed once more, to tell a flaky check from a failing one. */
  rerun?: boolean;
}

export const verify: Performer<"verify"> = async ({ id, purpose, commit, checks }, context) => {
  const base = purpose === "before" ? commit : context.state.base.commit;
  const afresh = purpose === "baseline" || purpose === "environment";
  const results = await runRound(context, {
    name: id,
    commit,
    base,
    checks,
    afresh,
    rerun: purpose !== "before",
  });
  return { results };
};

export async function runRound(context: StepContext, round: Round): Promise<CheckResult[]> {
  const { repository, state, pool, signal } = context;
  const checks = await applicable(context, round);
  const trySetup = state.settings.commands.setup.length > 0 && (round.afresh || round.stopAtFailure);
  if (checks.length === 0 && !trySetup) return [];
  const runner = new Runner(context, round, round.tree ?? (await repository.git.treeOf(round.commit)));

  // The project's checks run in order in one checkout, so that one may build what the next tests.
  // A task's own check gets a clean one, and the same command is never run twice.
  const project = checks.filter((check) => check.unit === undefined);
  const own = checks.filter((check) => check.unit !== undefined);
  const ownCommands = [...new Set(own.map((check) => check.command))].filter(
    (command) => !project.some((check) => check.command === command),
  );
  const sequences = [...ownCommands.map((command): PlannedCheck[] => [{ command }]), project].filter(
    (each) => each.length > 0,
  );
  const results = new Map<string, CheckResult>();
  const rebased = sequences.flat().some((check) => (runner.cached(check)?.base ?? round.base) !== round.base);
  const afresh = round.afresh || (rebased && (await readsBase(context, round)));
  const uncached = sequences.filter((sequence) => {
    const passes = afresh ? [] : sequence.flatMap((check) => runner.cached(check) ?? []);
    if (passes.length === sequence.length) for (const pass of passes) results.set(pass.command, pass);
    return passes.length < sequence.length;
  });

  if (uncached.length > 0 || (checks.length === 0 && trySetup)) {
    const brokenSetup = await pool.use([CHECK_SLOT], signal, async (slot) => {
      slot.branch = state.base.branch;
      for (const sequence of uncached.length > 0 ? uncached : [[]]) {
        const ran = await runner.runTwiceIfRed(slot, sequence);
        if (!Array.isArray(ran)) return ran;
        for (const result of ran) results.set(result.command, result);
        if (round.stopAtFailure && ran.some(isRed)) break;
      }
      return undefined;
    });
    if (brokenSetup) return [brokenSetup];
  }
  return checks.flatMap(({ command, unit }): CheckResult[] => {
    const result = results.get(command);
    if (!result || unit === undefined) return result ? [result] : [];
    // Nothing excuses a task's own check.
    return [
      {
        ...result,
        unit,
        vanished: undefined,
        status: result.status === "already-failing" ? "failed" : result.status,
      },
    ];
  });
}

/** A check that tests only what changed since the base proves less, the later that base is. */
async function readsBase({ repository, state }: StepContext, { checks, commit }: Round): Promise<boolean> {
  if (checks.some(({ command }) => command.includes("STEPWELL_BASE"))) return true;
  const named = [
    ...new Set(checks.flatMap(({ command }) => command.match(/[\w./-]+\.\w+|\.\/[\w./-]+/g) ?? [])),
  ].filter((word) => !word.startsWith("/"));
  // A project in a subfolder may use the whole repository's scripts.
  const places = [...SCRIPT_PLACES, ...named.slice(0, 200)]
    .flatMap((path) => [path, fromTop(state.settings, path)])
    .filter((path) => !path.includes(".."));
  const args = ["grep", "-qF", "STEPWELL_BASE", commit, "--", ...new Set(places)];
  return (
    (await repository.git.call(args, { env: { GIT_LITERAL_PATHSPECS: "0" }, allow: [1, 128] })).exit !== 1
  );
}

async function applicable(
  { repository, state }: StepContext,
  { checks, base, commit }: Round,
): Promise<PlannedCheck[]> {
  if (!checks.some((check) => check.paths)) return checks;
  const changed = await repository.git.changedFiles(base, commit);
  return checks.filter(({ paths }) => {
    const matches =
      paths &&
      picomatch(
        paths.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
        { dot: true },
      );
    return !matches || changed.some((path) => matches(fromProject(state.settings, path)));
  });
}

class Runner {
  private logs = 0;

  constructor(
    private readonly context: StepContext,
    private readonly round: Round,
    private readonly tree: string,
  ) {}

  private key(command: string): string {
    const { state, pool } = this.context;
    const parts = [this.tree, command, state.settings.commands.setup, pool.blueprint.stamp];
    return hash("sha256", JSON.stringify(parts)).slice(0, 20);
  }

  private observationFile(log: string): string {
    return join(this.context.folder.logs, `${log}.json`);
  }

  private async keep(log: string, seen: Observation): Promise<void> {
    const { folder, state } = this.context;
    const text = JSON.stringify(seen);
    await writeFile(this.observationFile(log), text);
    const baselines = [
      ...Array.from(state.atTip.values(), (result) => result.log),
      ...this.round.checks.flatMap((check) => check.baseline ?? []),
    ];
    const needed = [log, ...baselines].map((name) => this.observationFile(name));
    await observations.spend(folder.logs, text.length, (path) => needed.includes(path));
  }

  private baseline(check: PlannedCheck): Observation | undefined {
    return check.baseline === undefined ? undefined : readJson(this.observationFile(check.baseline));
  }

  /** A pass stands, but which tests have vanished depends on what it is compared with now. */
  cached(check: PlannedCheck): CheckResult | undefined {
    const pass = this.context.state.passes.get(this.key(check.command));
    const seen = pass && readJson<Observation>(this.observationFile(pass.log));
    return (
      pass &&
      seen && {
        ...pass,
        unit: undefined,
        vanished: undefined,
        cached: true,
        ...judge(check.excuse, seen, this.baseline(check)),
      }
    );
  }

  /** A single result means that set-up failed. */
  async runTwiceIfRed(slot: Slot, sequence: PlannedCheck[]): Promise<CheckResult[] | CheckResult> {
    const first = await this.run(slot, sequence);
    const failed = Array.isArray(first)
      ? first.filter((result) => result.status === "failed" && !result.absent)
      : [];
    if (!this.round.rerun || failed.length === 0) return first;
    const second = await this.run(slot, sequence);
    if (!Array.isArray(second)) return second;
    return second.map((result) =>
      !isRed(result) && failed.some(({ command }) => command === result.command)
        ? { ...result, flaky: true }
        : result,
    );
  }

  private async run(slot: Slot, sequence: PlannedCheck[]): Promise<CheckResult[] | CheckResult> {
    const { context, round, tree } = this;
    const log = `${round.name}-setup`;
    try {
      await withLog(context, log, (opened) =>
        prepareSlot(slot, round.commit, { ...slotUse(context, round.base, opened), exact: true }),
      );
    } catch (error) {
      if (!(error instanceof SetupFailure)) throw error;
      const { command, result, message } = error;
      return {
        command,
        status: "could-not-run",
        tree,
        key: "",
        base: round.base,
        exit: result.exit,
        ms: Math.round(result.ms),
        log,
        output: message,
      };
    }
    const results: CheckResult[] = [];
    for (const check of sequence) {
      // A formatter or a snapshot update must not change what the next check sees.
      if (results.length > 0) await slot.restoreTracked(round.commit);
      results.push(await this.runOne(slot, check));
      if (round.stopAtFailure && results.some(isRed)) break;
    }
    return results;
  }

  private runOne(slot: Slot, check: PlannedCheck): Promise<CheckResult> {
    const { context, round, tree } = this;
    const { command, report } = check;
    const name = `${round.name}-${++this.logs}`;
    return withLog(context, name, async (log) => {
      const { redact } = context.pool.blueprint;
      const folder = projectFolder(slot, context.state.settings);
      const reportsNow = async (): Promise<string[]> => (report ? reportFiles(folder, report) : []);
      for (const stale of await reportsNow()) await rm(stale);
      const [stdout, stderr] = [new Head(), new Head()];
      const ending = await runShell(command, {
        ...commandOptions(slot, slotUse(context, round.base, log)),
        onStdout: stdout.take,
        onStderr: stderr.take,
      });
      const printed = { exit: ending.exit, stdout, stderr, tail: log.tail() };
      const observed = await observe(printed, report ? await reportsNow() : undefined, redact);
      const output = observed ? printed.tail : REPORTS_TOO_LARGE;
      log.write(`\n$ ${command}\nexit status ${ending.exit ?? "none"}, on tree ${tree}\n`);
      // Reports that were not read could hide a failure, so then the check counts as not run.
      const seen = observed ?? { exit: null, failures: [output] };
      await this.keep(name, seen);
      const verdict = judge(check.excuse, seen, this.baseline(check));
      return {
        command,
        tree,
        key: this.key(command),
        base: round.base,
        exit: ending.exit,
        ms: Math.round(ending.ms),
        log: name,
        ...verdict,
        ...(ending.exit === 127 && { missingProgram: await missingProgram(command, slot.env) }),
        ...(verdict.status !== "passed" && {
          output: describeEnding(ending, output),
          absent: (await this.isAbsent(folder, command)) || undefined,
        }),
      };
    });
  }

  /** What it would run is not there yet: a manifest, or a file that the plan is going to create. */
  private async isAbsent(folder: string, command: string): Promise<boolean> {
    const words = new Set(command.split(/[\s"';&|]+/).map((word) => word.replace(/^\.\/|\/$/g, "")));
    const planned = this.context.state.plan.tasks
      .flatMap((task) => task.files)
      .filter((file) => words.has(file.replace(/\/$/, "")));
    return planned.some((file) => !existsSync(join(folder, file))) || checkIsAbsent(command, folder);
  }
}
