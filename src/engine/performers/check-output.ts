// What a check printed and the reports that it wrote, read within limits.
import { randomUUID } from "node:crypto";
import { opendir, readFile, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { failureLines, fingerprint } from "../../core/fingerprint.ts";
import { type Observation, observedTests } from "../../core/judge.ts";
import { REPORT_LIMITS, ReportTooLarge } from "../../formats/limits.ts";
import { parseTestReport } from "../../formats/test-reports.ts";
import { leadsInside } from "../../host/links.ts";
import { type Redact, redactDeep } from "../../host/secrets.ts";

/** Of each of a check's two streams. Its log keeps the end as well. */
export const OUTPUT_LIMITS = { characters: 16 * 2 ** 20, lines: 250_000 } as const;

export const REPORTS_TOO_LARGE = `Its reports are past a limit: ${REPORT_LIMITS.bytes / 2 ** 20} MiB, ${REPORT_LIMITS.files} files, ${REPORT_LIMITS.tests} tests or ${REPORT_LIMITS.nesting} levels. Leave the tests' output out of them, or split the check.`;

/** The start of a stream. */
export class Head {
  text = "";
  isCut = false;
  #lines = 0;

  readonly take = (text: string): void => {
    if (this.isCut) return;
    this.#lines += text.split(/\r\n?|\n/).length - 1;
    this.isCut =
      this.#lines > OUTPUT_LIMITS.lines || this.text.length + text.length > OUTPUT_LIMITS.characters;
    // Half a line may hold half a secret.
    this.text = this.isCut ? this.text.slice(0, this.text.lastIndexOf("\n") + 1) : this.text + text;
  };
}

export interface Printed {
  exit: number | null;
  stdout: Head;
  stderr: Head;
  /** The end of both together, redacted. */
  tail: string;
}

/** `reports` is undefined for a check whose report, if any, is its output. Undefined if they are past a limit. */
export async function observe(
  printed: Printed,
  reports: string[] | undefined,
  redact: Redact,
): Promise<Observation | undefined> {
  const { exit, stdout, stderr, tail } = printed;
  const read = await testsOf(reports ? textsOf(reports) : [stdout.text], redact).catch((error) => {
    if (!(error instanceof ReportTooLarge)) throw error;
  });
  if (!read) return undefined;
  // Part of a report is no list of the tests. It still shows a failure that the exit status hides.
  const partial = !reports && stdout.isCut;
  const tests = partial ? read.filter(([, status]) => exit === 0 && status === "failed") : read;
  const lines = exit === 0 ? [] : failureLines(`${redact(stdout.text)}\n${redact(stderr.text)}`);
  const failures = lines.length > 0 ? lines : [fingerprint(tail)];
  // What was not read may hold a new failure, so it matches no earlier output.
  if (stdout.isCut || stderr.isCut) failures.push(`unread output ${randomUUID()}`);
  // Again, since reading undoes escapes.
  return redactDeep({ exit, ...(tests.length > 0 && { tests }), failures }, redact);
}

/** The files in `folder` that a `report` glob names. They get deleted, so no link may lead the search out of it. */
export async function reportFiles(folder: string, report: string): Promise<string[]> {
  const start = join(folder, picomatch.scan(report).base);
  if (!leadsInside(folder, start)) return [];
  const found = await stat(start);
  if (!found.isDirectory()) return found.isFile() && leadsInside(folder, join(start, "..")) ? [start] : [];
  const matches = picomatch([report, `${report.replace(/\/$/, "")}/*.{xml,tap}`], {
    dot: true,
    windows: true,
  });
  const files: string[] = [];
  const folders = [start];
  for (const parent of folders) {
    for await (const entry of await opendir(parent)) {
      const path = join(parent, entry.name);
      if (entry.isDirectory() && !/^(?:\.git|node_modules)$/.test(entry.name)) folders.push(path);
      else if (entry.isFile() && matches(relative(folder, path))) files.push(path);
    }
  }
  return files.sort();
}

async function* textsOf(files: string[]): AsyncGenerator<string> {
  let bytes = 0;
  for (const file of files) {
    bytes += (await stat(file)).size;
    if (bytes > REPORT_LIMITS.bytes || files.length > REPORT_LIMITS.files) throw new ReportTooLarge();
    yield readFile(file, "utf8");
  }
}

async function testsOf(
  texts: AsyncIterable<string> | string[],
  redact: Redact,
): Promise<NonNullable<Observation["tests"]>> {
  const tests: NonNullable<Observation["tests"]> = [];
  for await (const text of texts) {
    for (const test of observedTests(parseTestReport(redact(text))) ?? []) tests.push(test);
    if (tests.length > REPORT_LIMITS.tests) throw new ReportTooLarge();
  }
  return tests;
}
