import type { TestReport } from "../core/checks.ts";
import { readJunit } from "./junit.ts";
import { REPORT_LIMITS, ReportTooLarge } from "./limits.ts";
import { readTap } from "./tap.ts";

/** Reads the JUnit or TAP report in a file or in a command's output. Undefined if there is none. Throws `ReportTooLarge`. */
export function parseTestReport(text: string): TestReport | undefined {
  const tests = readJunit(text) ?? readTap(text);
  if (!tests) return undefined;
  if (tests.reduce((sum, [name]) => sum + name.length, 0) > REPORT_LIMITS.bytes) throw new ReportTooLarge();
  const report: TestReport = new Map();
  const copies = new Map<string, number>();
  for (const [name, outcome] of tests) {
    let unique = name;
    while (report.has(unique)) {
      copies.set(name, (copies.get(name) ?? 1) + 1);
      unique = `${name} (${copies.get(name)})`;
    }
    report.set(unique, outcome);
  }
  return report;
}
