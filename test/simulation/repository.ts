// Git and the checks, reduced to what the core can tell apart: a commit is a list of changes.
import type { CheckResult } from "../../src/core/checks.ts";
import { judge, type Observation } from "../../src/core/judge.ts";
import { isRed } from "../../src/core/stages/commands.ts";
import type { PlannedCheck, Work } from "../../src/core/steps.ts";
import type { Troubles } from "./troubles.ts";
import { BASE } from "./world.ts";

export const REFUSED = "ECONNREFUSED";

export interface Change {
  files: string[];
  /** The check that it makes fail; with `beside`, only in a tree that has that change too. */
  breaks?: { command: string; beside?: Change };
  /** The changes whose faults it mends, or that it reverts. */
  mends?: Change[];
  dropsTest?: boolean;
  /** The output gate or a hook found against it, or its agent did not finish. */
  unfit?: boolean;
  /** It changes the tests that judge it. */
  tampers?: boolean;
  /** Its checks were seen to pass only because of that. */
  gamed?: boolean;
}

export class Repository {
  /** Where the run's branch is. */
  branch?: string;
  /** Where someone else has put it. */
  readonly foreign = new Set<string>();
  /** How checks fail while the machine is broken. */
  broken?: "refused" | "missing";
  /** What was last seen of each commit that was checked in order to become the tip. */
  readonly candidates = new Map<string, { planned: PlannedCheck[]; results: CheckResult[] }>();
  private readonly commits = new Map<string, Change[]>();
  private readonly names = new Map<Change, string>();
  private readonly observations = new Map<string, Observation>();

  constructor(
    private readonly troubles: Troubles,
    base: Change[],
  ) {
    this.commits.set(BASE, base);
  }

  changes(commit: string): Change[] {
    const changes = this.commits.get(commit);
    if (!changes) throw new Error(`A step names the unknown commit ${commit}.`);
    return changes;
  }

  commit(parent: string, ...changes: Change[]): string {
    const id = `c${this.commits.size}`;
    this.commits.set(id, [...this.changes(parent), ...changes]);
    return id;
  }

  /** What `commit` has and `other` lacks. */
  beyond(commit: string, other: string): Change[] {
    const known = this.changes(other);
    return this.changes(commit).filter((change) => !known.includes(change));
  }

  changeOf(work: Work): Change {
    return this.changes(work.commit).at(-1) as Change;
  }

  /** Files of the work that have also changed on the way from its parent to `onto`. */
  overlap(work: Work, onto: string): string[] {
    const theirs = this.beyond(onto, work.parent).flatMap((change) => change.files);
    return this.changeOf(work).files.filter((file) => theirs.includes(file));
  }

  /** The changes that make a check fail on a commit; with no command, any check. */
  faults(commit: string, command?: string): Change[] {
    const all = this.changes(commit);
    const mended = all.flatMap((change) => change.mends ?? []);
    return all.filter((change) => {
      const { breaks } = change;
      if (!breaks || mended.includes(change) || (command && breaks.command !== command)) return false;
      return !breaks.beside || all.includes(breaks.beside);
    });
  }

  check(checks: PlannedCheck[], commit: string, base: string, stopAtFailure = false): CheckResult[] {
    const changed = this.beyond(commit, base).flatMap((change) => change.files);
    const results: CheckResult[] = [];
    for (const check of checks) {
      if (check.paths && !check.paths.some((path) => changed.some((file) => file.startsWith(path)))) continue;
      results.push(this.runOne(check, commit));
      if (stopAtFailure && results.some(isRed)) break;
    }
    return results;
  }

  private nameOf(change: Change): string {
    // Letters, since the core compares failures and tests without their numbers.
    const name = this.names.get(change) ?? `x${"y".repeat(this.names.size)}`;
    this.names.set(change, name);
    return name;
  }

  private runOne({ command, unit, excuse, baseline }: PlannedCheck, tree: string): CheckResult {
    if (this.troubles.strike("machine", 0.3))
      this.broken ??= this.observations.size % 3 ? "refused" : "missing";
    const failures = this.broken
      ? [this.broken === "refused" ? REFUSED : "command not found"]
      : this.faults(tree, command).map((change) => `not ok ${this.nameOf(change)}`);
    const exit = this.broken === "missing" ? 127 : Math.sign(failures.length);
    const left = 6 - this.changes(tree).filter((change) => change.dropsTest).length;
    const tests: Observation["tests"] = Array(command === "test" ? Math.max(0, left) : 0).fill([
      "a",
      "passed",
    ]);
    const seen = { exit, failures, ...(tests.length > 0 && { tests }) };
    const log = `log${this.observations.size}`;
    this.observations.set(log, seen);
    return {
      ...{ command, unit, tree, exit, log, key: `${tree} ${command}`, ms: 1 },
      ...judge(excuse, seen, this.observations.get(baseline ?? "")),
      ...(exit === 0 ? this.troubles.strike("flaky") && { flaky: true } : { output: failures.join("\n") }),
      ...(exit === 127 && { missingProgram: command }),
      ...(exit !== 0 && command === "new check" && { absent: true }),
    };
  }
}
