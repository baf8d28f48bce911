import type { Document, Line, Section } from "../markdown.ts";
import {
  anyBelow,
  INDEX_HEADING,
  idOf,
  isIndexLine,
  isNotes,
  isPlainlyTask,
  isRequirements,
  namedPhase,
  opensWithField,
} from "./headings.ts";

/** A stretch of a document and what it is for. `lines` includes the sub-headings that are only text. */
export type Part =
  | { role: "title" | "task" | "phase"; section: Section; lines: Line[] }
  | { role: "goal" | "requirements" | "phase-notes"; lines: Line[] };

/** `overview` is the `plan.md` of a folder with phase files; `phase` is one of those files. */
export type DocumentKind = "whole" | "overview" | "phase";

/** Says what each heading is by its form and its neighbours, since people choose heading depths freely. */
export function partsOf(document: Document, kind: DocumentKind): Part[] {
  const { root } = document;
  const parts: Part[] = [{ role: kind === "phase" ? "phase-notes" : "goal", lines: root.body }];
  const phased = anyBelow(root, namedPhase);
  const marked = phased || anyBelow(root, isPlainlyTask);
  let begun = false;

  const add = (role: "title" | "task" | "phase", section: Section): Part => {
    const part: Part = { role, section, lines: [...section.body] };
    begun ||= role !== "title";
    parts.push(part);
    return part;
  };

  const addTask = (section: Section): void => {
    const { lines } = add("task", section);
    const shape = shapeOf(section);
    const descend = (child: Section): void => {
      // A heading that is one level too deep still is the next task, or the next phase.
      if (shape && shapeOf(child) === shape) addTask(child);
      else if (namedPhase(child) && anyBelow(child, isPlainlyTask)) visit(child, false);
      else {
        for (const line of withHeading(child)) lines.push(line);
        child.children.forEach(descend);
      }
    };
    section.children.forEach(descend);
  };

  const addText = (
    role: "goal" | "requirements" | "phase-notes",
    section: Section,
    inPhase: boolean,
  ): void => {
    parts.push({ role, lines: role === "requirements" ? section.body : withHeading(section) });
    for (const child of section.children) {
      const stands =
        namedPhase(child) ||
        isRequirements(child) ||
        (role === "requirements" ? opensWithField(child) : isPlainlyTask(child));
      if (stands) visit(child, inPhase);
      else addText(role, child, inPhase);
    }
  };

  const isTitle = (section: Section): boolean => {
    if (begun || !root.children.includes(section) || isPlainlyTask(section) || idOf(section)) return false;
    const siblings = root.children;
    if (siblings.length === 1) return section.children.length > 0 || kind !== "whole" || section.depth === 1;
    if (section.depth > 1) return section === siblings[0] && marked && section.children.length === 0;
    return section === siblings[0] || anyBelow(section, namedPhase);
  };

  // A plan may well be for an application called "Notes".
  const headsAll = (section: Section): boolean => section.depth === 1 && root.children.length === 1;

  const visit = (section: Section, inPhase: boolean): void => {
    const below = (nowInPhase: boolean): void => {
      for (const child of section.children) visit(child, nowInPhase);
    };
    if (namedPhase(section)) {
      add("phase", section);
      below(true);
    } else if (isRequirements(section) && !inPhase) {
      addText("requirements", section, false);
    } else if (kind === "phase" && !begun && !phased && (isGroup(section) || isTitle(section))) {
      add("phase", section);
      below(true);
    } else if ((!isNotes(section) || headsAll(section)) && isTitle(section)) {
      add("title", section);
      below(false);
    } else if (
      isNotes(section) ||
      isRequirements(section) ||
      (!isPlainlyTask(section) && anyBelow(section, namedPhase))
    ) {
      addText(inPhase ? "phase-notes" : "goal", section, inPhase);
    } else if (isGroup(section) && (inPhase || kind !== "overview" || anyBelow(section, isPlainlyTask))) {
      if (inPhase) parts.push({ role: "phase-notes", lines: withHeading(section) });
      else add("phase", section);
      below(true);
    } else if (isPlainlyTask(section) || (kind !== "overview" && (inPhase || !phased || idOf(section)))) {
      addTask(section);
    } else {
      addText(inPhase ? "phase-notes" : "goal", section, inPhase);
    }
  };

  for (const section of root.children) visit(section, kind === "phase" && !phased);
  return parts;
}

/** Whether the headings below are tasks, rather than parts of this one's text. */
function isGroup(section: Section): boolean {
  if (!isPlainlyTask(section)) {
    const steps = section.children.filter((child) => !isNotes(child) && !isRequirements(child));
    return idOf(section) ? steps.some(isPlainlyTask) : steps.length > 0;
  }
  // Only `requires` makes it look like a task, and a phase may have that line too.
  return !/\D/.test(idOf(section) ?? "") && section.children.some(isPlainlyTask);
}

/** The same for 1.1 and 2.3, and for T1 and T2. Absent for ids that a numbered step could have. */
function shapeOf(section: Section): string | undefined {
  const shape = idOf(section)?.replace(/\d+[a-z]?/g, "0");
  return shape === "0" ? undefined : shape;
}

function withHeading(section: Section): Line[] {
  if (section.heading?.text === INDEX_HEADING && section.body.some(isIndexLine))
    return section.body.filter((line) => !isIndexLine(line));
  return section.heading ? [section.heading, ...section.body] : section.body;
}
