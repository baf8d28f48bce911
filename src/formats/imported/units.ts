// Joins tasks with `with`. A unit is always an unbroken stretch of the sequence, and every
// dependency points back in it, so no unit can close a circle.
import { writesFailingTests } from "../../core/lint.ts";
import type { Phase } from "../../core/plan.ts";
import { paragraphs } from "../markdown.ts";
import type { Step } from "./links.ts";
import { stagesOf } from "./order.ts";

const UNIT = 8;
/** Writing the tests first is worth a larger unit than usual. */
const LARGEST_UNIT = 12;
/** Up to this many open tasks, the extra rounds of checks for parallel steps are few. */
const SHORT_PLAN = 3 * UNIT;

const TEST = /\btests?\b|\bspecs?\b|[._]test\b|\btest_|测试|測試|テスト/i;
const WRITES_TESTS = /^\W*(?:write|add|create) (?:[\w-]+ ){0,3}tests?\b/i;
const MUST_FAIL =
  /\btests? (?:must|should|will) fail\b(?! (?:when|if|with|for|on (?!unfixed)))|\bexpected\b.{0,20}\btests? fails?\b/i;
const BUILDS = /^\W*(?:implement|make|fix|build)\b/i;
const WINDS_UP =
  /^\W*(?:(?:final )?checkpoint|polish|document|docs\b|clean ?up|release|deploy|update (?:the )?(?:docs|documentation|readme|changelog))/i;
const TOGETHER =
  "These tests land together with the code that makes them pass, so they must pass in the end.";
const AFTERWARDS =
  "The plan has these tests written first. Failing tests cannot land, so they come once most of their code exists, and must pass.";

function isOpen({ task }: Step): boolean {
  return !task.done && task.byPerson !== "checklist";
}

function join(unit: readonly Step[]): void {
  const [first, second] = unit;
  if (!first || !second) return;
  for (const { task } of unit) task.with = first.task.id;
  first.task.with = second.task.id;
}

/** What the tests are for: "parser" in "Write failing tests for the parser in test/a.js". */
function isAbout(test: Step, code: Step): boolean {
  const subject = /\btests? (?:for|of) (?:the |an? )?(.{1,80}?)(?: in | \(|[,;:]|\.?$)/i.exec(
    test.task.title,
  )?.[1];
  const words = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const named = new Set(words(code.task.title));
  return subject !== undefined && words(subject).every((word) => named.has(word));
}

function isTest({ task }: Step): boolean {
  return TEST.test(task.title) || task.files.some((file) => TEST.test(file));
}

/** Says of each step whether it is written ahead of its code. */
function whichAreAhead(open: readonly Step[]): boolean[] {
  // Under "Tests first", the few that are not tests are their fixtures, and no code for them.
  const lead = new Map<number, number>();
  for (const step of open.filter(({ testsFirst }) => testsFirst))
    lead.set(step.task.phase, (lead.get(step.task.phase) ?? 0) + (isTest(step) ? 1 : -1));
  return open.map((step, index) => {
    const { title, byPerson, phase } = step.task;
    if (byPerson) return false;
    if (step.testsFirst && (isTest(step) || ((lead.get(phase) ?? 0) > 0 && !BUILDS.test(title)))) return true;
    if (!TEST.test(title)) return false;
    if (writesFailingTests(title)) return true;
    const next = open[index + 1];
    const built = !!next && BUILDS.test(next.task.title) && isAbout(step, next);
    return WRITES_TESTS.test(title) && (built || MUST_FAIL.test(step.item.text));
  });
}

/**
 * Joins tests that are written ahead to the tasks that make them pass. Where those are too many
 * for one unit, or in a later phase, the tests move to the last of them. Returns the new sequence.
 */
export function joinTests(sequence: readonly Step[], phases: readonly Phase[]): Step[] {
  const open = sequence.filter(isOpen);
  const ahead = whichAreAhead(open);
  const closing = new Set(phases.filter(({ title }) => WINDS_UP.test(title)).map(({ id }) => id));
  /** What takes the place of a step in the sequence. */
  const placed = new Map<Step, Step[]>();
  for (let start = ahead.indexOf(true); start >= 0; ) {
    const end = ahead.indexOf(false, start);
    if (end < 0) break;
    const next = ahead.indexOf(true, end);
    const tests = open.slice(start, end);
    const code = codeFor(tests, open.slice(end, next < 0 ? undefined : next), closing);
    if (code.length > 0) place(tests, code, placed);
    start = next;
  }
  if (placed.size === 0) return [...sequence];

  const moved = sequence.flatMap((step) => placed.get(step) ?? step);
  const position = new Map(moved.map((step, index) => [step, index]));
  for (const [index, step] of moved.entries()) {
    for (const other of step.after.keys()) {
      if (placed.get(other)?.length !== 0 || (position.get(other) ?? 0) < index) continue;
      step.after.delete(other);
      step.exact = false;
    }
  }
  return moved;
}

/** The tasks that the tests need: up to the one that names their subject, or else all that build something. */
function codeFor(tests: readonly Step[], following: readonly Step[], closing: ReadonlySet<number>): Step[] {
  const phase = following[0]?.task.phase;
  const spans = tests.at(-1)?.task.phase !== phase;
  const code = following.filter(({ task }) => task.phase === phase || (spans && !closing.has(task.phase)));
  const near = code.slice(0, LARGEST_UNIT);
  const named = tests.map((test) => near.findLastIndex((step) => !step.task.byPerson && isAbout(test, step)));
  const last = named.includes(-1)
    ? code.findLastIndex(({ task }) => !task.byPerson && !task.optional && !WINDS_UP.test(task.title))
    : named.reduce((most, index) => Math.max(most, index));
  return following.slice(0, following.indexOf(code[last] as Step) + 1);
}

function place(tests: readonly Step[], code: readonly Step[], placed: Map<Step, Step[]>): void {
  const last = code.at(-1) as Step;
  const reachable =
    code.length - 1 - code.findLastIndex(({ task }) => task.byPerson || task.phase !== last.task.phase);
  const fits = tests.length + code.length <= LARGEST_UNIT;
  const joined = fits ? tests : tests.slice(0, UNIT - 1);
  const tail = code.slice(-Math.min(reachable, fits ? code.length : UNIT - joined.length));
  const earlier = code.slice(0, -tail.length);
  const later = tests.slice(joined.length);
  for (const [index, test] of tests.entries()) {
    const first = earlier.length === 0 && index < joined.length;
    test.task.phase = last.task.phase;
    test.task.spec = paragraphs([test.task.spec, first ? TOGETHER : AFTERWARDS]);
    placed.set(test, []);
  }
  for (const step of earlier) if (!step.task.optional) joined[0]?.after.set(step, undefined);
  for (const test of later) test.after.set(last, undefined);
  placed.set(tail[0] as Step, [...joined, tail[0] as Step]);
  placed.set(last, [...(placed.get(last) ?? [last]), ...later]);
  join([...joined, ...tail]);
}

/**
 * In a long plan, a few small steps that may run side by side save less time than their own
 * rounds of checks cost, so they travel with their neighbours.
 */
export function joinSmallSteps(sequence: readonly Step[]): void {
  const open = sequence.filter(isOpen);
  if (open.length <= SHORT_PLAN) return;
  const runs: Step[][][] = [[]];
  for (const stage of stagesOf(open)) {
    const model = (runs.at(-1)?.[0] ?? stage)[0]?.task;
    const alike = stage.every(({ task }) => task.phase === model?.phase && task.optional === model.optional);
    const small =
      stage.length <= UNIT &&
      stage.every(({ task }) => task.size === "S" && !task.with && task.optional === stage[0]?.task.optional);
    if (!small || !alike) runs.push([]);
    if (small) runs.at(-1)?.push(stage);
  }
  for (const run of runs) {
    // A plain chain is grouped when the run starts, by the settings.
    if (run.length < 2 || run.every((stage) => stage.length === 1)) continue;
    const steps = run.flat();
    const size = Math.ceil(steps.length / Math.ceil(steps.length / UNIT));
    for (let start = 0; start < steps.length; start += size) join(steps.slice(start, start + size));
  }
}
