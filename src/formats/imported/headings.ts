// What a heading in another tool's plan stands for.
import { isTicked, type Line, type Section } from "../markdown.ts";
import type { Item } from "./draft.ts";
import { labelOf } from "./label.ts";

const PHASE =
  /^\P{L}{0,8}(?:(?:phase|fase|milestone|sprint|阶段|階段|フェーズ) ?(?:\d|[A-Z]\b|[一二三四五六七八九十])|第.{1,3}(?:阶段|階段))/iu;
const WORDED = /^\W{0,4}(?:task|step|任务|任務|步骤)/i;
const CRITERIA =
  /^\P{L}{0,8}(?:(?:acceptance|success|exit|completion) criteria|definition of done|done when|out of scope|non-goals|不在范围内|验收标准|驗收標準)\P{L}{0,8}$/iu;
/** Below a task these label its criteria. As a plan's own heading they could be a phase. */
const TASK_CRITERIA = /^\P{L}{0,8}(?:acceptance|verification|validation|dod|验收|驗收)\P{L}{0,8}$/iu;
const TESTS = /\btests?\b|\btesting\b|\btdd\b|测试|測試|テスト/i;
const FIRST =
  /\btests?[ -]first\b|\btdd\b|\bfailing\b|\bred\b|\b(?:must|should|they) fail\b|before (?:any )?implement|先写|先行/i;
const STATUS = /^\W{0,2}(?:status|状态|狀態)\W{0,2}[:：](.{0,80})/i;
const DONE = /^[\s*_`]*(?:✅|\[x\]|done\b|completed?\b|已?完成)/i;

/** Its sub-headings belong to it, where elsewhere each heading with work is a phase of its own. */
export function isPhaseHeading(section: Section): boolean {
  const named = ({ heading }: Section): boolean => PHASE.test(heading?.text ?? "");
  if (!section.heading || section.children.some(named)) return false;
  return named(section) || /^\d+$/.test(labelOf(section.heading).id);
}

/** "T001", "Task 3", "US-001" or "2.1", but not "2. Back end". */
export function isTaskHeading({ heading }: Section): boolean {
  const id = heading && labelOf(heading).id;
  if (!id) return false;
  return (
    WORDED.test(heading.text) || /^(?:T-?\d|[A-Z]{2,8}-\d|\d+\.\d)/.test(id) || heading.mark !== undefined
  );
}

export function namesCriteria(text: string, inTask: boolean): boolean {
  return CRITERIA.test(text) || (inTask && TASK_CRITERIA.test(text));
}

/** The section says that its tests come first, or is the tests that stand before "Implementation". */
export function namesTestsFirst(section: Section, next: Section | undefined): boolean {
  const name = section.heading?.text ?? "";
  if (
    !TESTS.test(name) ||
    /(?<!before (?:any )?)implement|\b(?:set ?up|infrastructure)\b|after tests/i.test(name)
  )
    return false;
  if (FIRST.test(name) || /implement(?!ation (?:strategy|notes|order))/i.test(next?.heading?.text ?? ""))
    return true;
  return section.body.some((line) => line.kind === "text" && FIRST.test(line.text));
}

/** A heading has no usual place for a mark: people use a box, a sign, a status line or its criteria. */
export function headingState(section: Section, criteria: readonly Line[]): Pick<Item, "done" | "marks"> {
  const heading = section.heading as Line;
  const status = section.body.find((line) => line.kind !== "code" && STATUS.test(line.text));
  const value = STATUS.exec(status?.text ?? "")?.[1] ?? "";
  const own =
    heading.mark !== undefined ? [heading] : status && /^[\s*_`]*\[.?\]/.test(value) ? [status] : [];
  const said =
    isTicked(heading) || /✅|\[x\]|[([](?:done|completed?)[)\]]/i.test(heading.text) || DONE.test(value);
  const met = own.length === 0 && criteria.length > 0 && criteria.every(isTicked);
  return {
    done: said || met,
    marks: (own.length > 0 ? own : criteria).map(({ number }) => ({ line: number })),
  };
}
