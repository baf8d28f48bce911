import type { TestReport } from "../core/checks.ts";
import { readJunit } from "./junit.ts";
import { readTap } from "./tap.ts";

/** Reads the JUnit or TAP report in a file or in a command's output. Undefined if there is none. */
export function parseTestReport(text: string): TestReport | undefined {
  const tests = readJunit(text) ?? readTap(text);
  if (!tests) return undefined;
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
