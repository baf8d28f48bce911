import { type Labelled, splitId, unwrap } from "../ids.ts";
import type { Line, Section } from "../markdown.ts";
import { readFieldLine } from "./field-names.ts";
import { fromEntities } from "./literal.ts";

const PHASE =
  /^(?:(?:phase|阶段|階段)\s{0,3}(\d{1,6}|[一二三四五六七八九十])(?![a-z\d]|\.\d)|第\s?(\d{1,6}|[一二三四五六七八九十])\s?(?:阶段|階段)|phase(?=\s?[:：]))[\s:：.、)–—-]*/i;
const REQUIREMENTS = /^(?:(?:functional )?requirements?|需求|功能需求|要求)$/i;
const NOTES =
  /^(?:notes?|overview|summary|goals?|non-goals?|background|context|introduction|risks?|assumptions|constraints|scope|out of scope|architecture|approach|design|decisions|details|steps|phases|references|open questions|(?:acceptance|success|exit) criteria|definition of done|备注|说明|概述|目标|背景|风险|验收标准)$/i;
/** The form for an id of any shape. */
const QUOTED_ID = /^Task `([^`]+)`:\s*/;
const INDEX_LINE = /^\[Phase \d[^\]]*\]\(phases\/[^()\s]+\): \d+ tasks?(?:, after phase [\d, ]+)?$/;

/** Heads the list of phase files in a written `plan.md`. */
export const INDEX_HEADING = "Phases";

interface Heading extends Labelled {
  phase?: { id?: number; title: string };
}

/** Each heading is asked about many times, by its parents too. */
const read = new WeakMap<Section, Heading>();

export function headingOf(section: Section): Heading {
  let heading = read.get(section);
  if (!heading) {
    heading = readHeading(section.heading?.text ?? "");
    read.set(section, heading);
  }
  return heading;
}

export function readHeading(text: string): Heading {
  const [start, quoted] = QUOTED_ID.exec(text) ?? [];
  const { id, title } = start ? { id: quoted, title: text.slice(start.length) } : splitId(text, true);
  return { id: id && fromEntities(id), title: fromEntities(title), phase: phaseIn(text) };
}

/** Whether a heading with this text can be the plan's title, having no other meaning. */
export function isTitleText(text: string): boolean {
  const { id, phase } = readHeading(text);
  const name = text.replace(/[:：]$/, "");
  return !id && !phase && !REQUIREMENTS.test(name) && !NOTES.test(name);
}

/** A line of the list of phase files, which repeats what those files say. */
export function isIndexLine(line: Line): boolean {
  return line.kind === "item" && INDEX_LINE.test(line.text);
}

function phaseIn(heading: string): Heading["phase"] {
  const text = unwrap(heading.replaceAll("**", ""))
    .replace(/^(?:\p{Extended_Pictographic}|\ufe0f|\s){1,8}/u, "")
    .replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
  const [start, after, before] = PHASE.exec(text) ?? [];
  if (!start) return undefined;
  const number = after ?? before;
  const id = number ? "一二三四五六七八九十".indexOf(number) + 1 || Number(number) : undefined;
  return { id, title: fromEntities(text.slice(start.length)) };
}

function nameOf(section: Section): string {
  // An entity keeps a title such as "Notes" from having its usual meaning.
  return section.heading?.text.includes("&#") ? "" : headingOf(section).title.replace(/[:：]$/, "");
}

/** "Phase 2: Mail", if the heading says so itself. */
export function namedPhase(section: Section): Heading["phase"] {
  return headingOf(section).phase;
}

export function isRequirements(section: Section): boolean {
  return REQUIREMENTS.test(nameOf(section)) && !isPlainlyTask(section);
}

export function isNotes(section: Section): boolean {
  return NOTES.test(nameOf(section)) && !isPlainlyTask(section);
}

export function idOf(section: Section): string | undefined {
  return headingOf(section).id;
}

/** Whether a field, rightly spelt and with a value, opens the section. */
export function opensWithField(section: Section): boolean {
  for (const [index, line] of section.body.entries()) {
    if (line.kind === "blank") continue;
    if (line.mark !== undefined) return false;
    const field = readFieldLine(line);
    if (!field && line.kind !== "item") return false;
    const valued = field?.value || (section.body[index + 1]?.indent ?? 0) > line.indent;
    if (field?.spelling === "exact" && valued) return true;
  }
  return false;
}

/** A task by its own form, wherever it stands. */
export function isPlainlyTask(section: Section): boolean {
  if (!section.heading || namedPhase(section)) return false;
  const id = idOf(section);
  const labelled =
    id !== undefined && (/\d\.\d|^T\d/i.test(id) || /^\W*(?:task|任务)/i.test(section.heading.text));
  return labelled || opensWithField(section);
}

export function anyBelow(section: Section, test: (section: Section) => unknown): boolean {
  return section.children.some((child) => test(child) || anyBelow(child, test));
}
