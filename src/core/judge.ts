// Compares what a check showed with what it showed at the tip.
import type { CheckResult, TestReport } from "./checks.ts";
import type { PlannedCheck } from "./steps.ts";

/** What is kept of a check's output, to compare the next run of it with. */
export interface Observation {
  exit: number | null;
  tests?: [name: string, status: "passed" | "failed" | "skipped"][];
  /** The lines that name a failure; with none that can be told, a fingerprint of the whole. */
  failures: string[];
}

const VANISHED_SHOWN = 50;

export function judge(
  excuse: PlannedCheck["excuse"],
  seen: Observation,
  baseline: Observation | undefined,
): Pick<CheckResult, "status" | "vanished" | "tests"> {
  const status = statusOf(excuse, seen, baseline);
  const comparable = (status === "passed" || status === "already-failing") && excuse !== "dormant";
  const vanished = comparable ? vanishedTests(seen, baseline).slice(0, VANISHED_SHOWN) : [];
  const tally = (wanted: string): number => named(seen, wanted).length;
  return {
    status,
    ...(vanished.length > 0 && { vanished }),
    ...(seen.tests && {
      tests: { passed: tally("passed"), failed: tally("failed"), skipped: tally("skipped") },
    }),
  };
}

export function observedTests(report: TestReport | undefined): Observation["tests"] {
  return report?.size ? [...report] : undefined;
}

function statusOf(
  excuse: PlannedCheck["excuse"],
  seen: Observation,
  baseline?: Observation,
): CheckResult["status"] {
  // A pipe or a wrapper can swallow the exit status, but not the report.
  const failed = named(seen, "failed");
  if (seen.exit === 0 && failed.length === 0) return "passed";
  if (excuse === "dormant") {
    const passedBefore = new Set(baseline && named(baseline, "passed"));
    return failed.some((name) => passedBefore.has(name)) ? "failed" : "already-failing";
  }
  // The shell's two ways of saying that it could not start the program, and a time-out.
  if (seen.exit === 126 || seen.exit === 127 || seen.exit === null) return "could-not-run";
  if (excuse !== "tolerated" || !baseline) return "failed";
  // A report with no failed test does not explain a failure, so then only the output can.
  const byTest = named(baseline, "failed").length > 0 && failed.length > 0;
  const [known, found] = byTest ? [named(baseline, "failed"), failed] : [baseline.failures, seen.failures];
  const old = new Set(known);
  return found.every((failure) => old.has(failure)) ? "already-failing" : "failed";
}

function named({ tests = [] }: Observation, ...statuses: string[]): string[] {
  return tests.filter(([, status]) => statuses.includes(status)).map(([name]) => name);
}

/** Numbers in a name are often a time, a port or a seed, so names are matched without them, one for one. */
function vanishedTests(seen: Observation, baseline?: Observation): string[] {
  if (!baseline) return [];
  const stable = (name: string): string => name.replace(/\d+/g, "0");
  const running = new Map<string, number>();
  for (const name of named(seen, "passed", "failed").map(stable))
    running.set(name, (running.get(name) ?? 0) + 1);
  return named(baseline, "passed", "failed").filter((name) => {
    const left = running.get(stable(name)) ?? 0;
    running.set(stable(name), left - 1);
    return left <= 0;
  });
}
