export const PLAN_LIMITS = {
  bytes: 32 * 1024 * 1024,
  lines: 2_000_000,
  files: 10_000,
  tasks: 100_000,
  /** Headings and checkboxes, which are counted before anything is built of them. */
  entries: 300_000,
  nesting: 20,
  links: 1_000_000,
  /** Characters of parents' text, counted once for each item or phase that repeats it. */
  context: 64_000_000,
} as const;

/** On one check's JUnit or TAP reports. */
export const REPORT_LIMITS = {
  /** Of all its files together, and of its tests' full names, each of which repeats its suite's. */
  bytes: 64 * 1024 * 1024,
  files: 20_000,
  tests: 500_000,
  nesting: 400,
} as const;

export class ReportTooLarge extends Error {}

/** Ends a reading at once: past a limit or in an unknown version, nothing further can be trusted. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly place: { file?: string; line?: number },
  ) {
    super(message);
  }
}

export const tooMuchContext =
  "Too much text stands above too many items, each of which repeats it. Move it to a file of its own.";

export function tooMany(what: string, limit: number): string {
  return `The plan has more than ${limit.toLocaleString("en")} ${what}, which is the limit. Split it into several plans.`;
}
