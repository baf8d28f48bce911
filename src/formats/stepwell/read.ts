import {
  newTask,
  type Phase,
  type Plan,
  type Problem,
  type Requirement,
  type Task,
} from "../../core/plan.ts";
import { oneLine } from "../../core/text.ts";
import type { Format, ReadOptions } from "../format.ts";
import { Ids, unwrap } from "../ids.ts";
import { PLAN_LIMITS, Refusal, tooMany } from "../limits.ts";
import {
  type Document,
  isTicked,
  type Line,
  paragraphs,
  placeOf,
  type Section,
  textOf,
} from "../markdown.ts";
import { readFields } from "./fields.ts";
import { anyBelow, headingOf, idOf, isPlainlyTask, namedPhase, opensWithField } from "./headings.ts";
import { fromEntities, fromVerbatim } from "./literal.ts";
import { type DocumentKind, type Part, partsOf } from "./outline.ts";
import { readRequirements } from "./requirements.ts";
import { namesOf, takeWordIds } from "./word-ids.ts";

const VERSION = 1;

export const stepwell: Format = {
  name: "stepwell",
  recognises(documents) {
    const any = (test: (section: Section) => unknown): boolean =>
      documents.some(({ root }) => anyBelow(root, test));
    if (documents.some((document) => document.frontMatter.has("stepwell"))) return true;
    // Under numbered headings, boxes are the work, unless fields show the headings to be tasks.
    if (
      documents.some(({ lines }) => lines.some((line) => line.kind === "item" && line.mark !== undefined))
    ) {
      return any((section) => !namedPhase(section) && idOf(section) && opensWithField(section));
    }
    return any((section) => isPlainlyTask(section) || (namedPhase(section) && section.children.length > 0));
  },
  read: (documents, options) => new PlanReader(options).read(documents),
};

class PlanReader {
  private readonly phases: Phase[] = [];
  private readonly byId = new Map<number, Phase>();
  /** Phases with a `requires` line of their own. */
  private readonly ordered = new Set<Phase>();
  private readonly tasks: Task[] = [];
  private readonly requirements: Requirement[] = [];
  /** Requirements by the number of their bullet, which `covers` may use for them. */
  private readonly numbered = new Map<string, Requirement>();
  private readonly problems: Problem[] = [];
  private readonly goal: string[] = [];
  private names = new Set<string>();
  private title = "";
  private highest = 0;
  /** Phases that `plan.md` outlines, and whose own file is yet to come. */
  private outlined = new Set<Phase>();
  private phase: Phase | undefined;

  constructor(private readonly options: ReadOptions) {}

  read(documents: readonly Document[]): { plan: Plan; problems: Problem[] } {
    documents.forEach(checkVersion);
    const outlines = documents.map((document, index) => {
      const kind: DocumentKind = documents.length === 1 ? "whole" : index === 0 ? "overview" : "phase";
      return { document, kind, parts: partsOf(document, kind) };
    });
    this.names = namesOf(
      outlines.flatMap(({ parts }) =>
        parts.flatMap((part) => (part.role === "task" ? headingOf(part.section) : [])),
      ),
    );
    outlines.forEach(({ document, kind, parts }, index) => {
      this.readDocument(document, kind, parts);
      if (index === 0) this.outlined = new Set(this.phases);
    });
    if (documents.length > 1) this.phases.sort((one, other) => one.id - other.id);
    this.phases.forEach((phase, index) => {
      const before = this.phases[index - 1];
      if (before && !this.ordered.has(phase) && !this.options.independent) phase.requires = [before.id];
    });
    takeWordIds(this.tasks, this.names);
    this.giveIds();
    this.matchCase();
    const { phases, tasks, requirements, problems } = this;
    const title = this.title || documents[0]?.frontMatter.get("title")?.value || this.options.name;
    const goal = paragraphs(this.goal) || title;
    return { plan: { format: "stepwell", title, goal, requirements, phases, tasks }, problems };
  }

  private readDocument(document: Document, kind: DocumentKind, parts: readonly Part[]): void {
    this.phase = undefined;
    /** Text above a phase file's first heading, which belongs to the phase that follows. */
    let early: Line[] = [];
    for (const part of parts) {
      if (kind === "whole" && part.role !== "task" && part.role !== "requirements")
        this.reportBoxes(document, part.lines);
      if (part.role === "phase" || (part.role === "task" && !this.phase)) {
        this.openPhase(document, kind, part.section, part.role === "phase");
        this.describePhase(document, early);
        early = [];
      }
      if (part.role === "task") this.readTask(document, part.section, part.lines);
      else if (part.role === "phase" || part.role === "phase-notes") {
        if (this.phase) this.describePhase(document, part.lines);
        else early = early.concat(part.lines);
      } else if (part.role === "requirements") {
        const { found, text } = readRequirements(document, part.lines);
        for (const requirement of found) this.addRequirement(document, requirement);
        this.goal.push(text);
      } else {
        if (part.role === "title" && kind !== "phase")
          this.title ||= fromEntities(unwrap(part.section.heading?.text ?? ""));
        this.goal.push(fromVerbatim(textOf(part.lines)));
      }
    }
    if (kind === "phase" && this.tasks.at(-1)?.file !== document.file) {
      const message = 'This file holds no task. Give each task a heading, such as "### 1.1 Store tokens".';
      this.problems.push({ severity: "warning", file: document.file, message });
    }
  }

  private addRequirement(document: Document, requirement: Requirement): void {
    this.requirements.push(requirement);
    const bullet = /^\s*(\d+)[.)、]/.exec(document.lines[(requirement.line ?? 0) - 1]?.raw ?? "")?.[1];
    // Markdown counts on where every bullet says "1.".
    if (bullet)
      this.numbered.set(this.numbered.has(bullet) ? String(this.numbered.size + 1) : bullet, requirement);
  }

  private openPhase(document: Document, kind: DocumentKind, section: Section, headed: boolean): void {
    const named = headed ? (namedPhase(section) ?? headingOf(section)) : undefined;
    const first = kind === "phase" && !this.phase;
    const inName = first ? /\d{1,6}/.exec(document.file ?? "")?.[0] : undefined;
    const guess = Number(inName);
    const known = this.byId.get(guess);
    const fallback = inName && (!known || this.outlined.has(known)) ? guess : this.highest + 1;
    const id = /^\d+$/.test(String(named?.id)) ? Number(named?.id) : fallback;
    const place = placeOf(document, section.heading);
    const outlined = this.byId.get(id);
    if (outlined && this.outlined.delete(outlined)) {
      this.phase = Object.assign(outlined, place);
      return;
    }
    this.phase = { id, title: named?.title || `Phase ${id}`, text: "", requires: [], ...place };
    this.phases.push(this.phase);
    this.byId.set(id, this.phase);
    this.highest = Math.max(this.highest, id);
  }

  private describePhase(document: Document, lines: readonly Line[]): void {
    const phase = this.phase as Phase;
    const { fields, text } = readFields(document, lines, "phase", this.problems, this.names);
    if (text) phase.text += phase.text ? `\n\n${text}` : text;
    if (!fields.requires) return;
    this.ordered.add(phase);
    for (const { id, gate } of fields.requires) {
      if (/^\d+$/.test(id) && gate !== "checkpoint") phase.requires.push(Number(id));
      else {
        const message = `Phase ${phase.id} requires ${id}, but a phase can wait only for whole phases. Write "requires: phase 1", or move the line under a task.`;
        this.problems.push({ severity: "error", file: phase.file, line: phase.line, message });
      }
    }
    phase.requires = [...new Set(phase.requires)];
  }

  private readTask(document: Document, section: Section, lines: readonly Line[]): void {
    const heading = section.heading as Line;
    const place = placeOf(document, heading);
    if (this.tasks.length === PLAN_LIMITS.tasks)
      throw new Refusal(tooMany("tasks", PLAN_LIMITS.tasks), place);
    const { id = "", title } = headingOf(section);
    if (!title)
      this.problems.push({
        severity: "error",
        ...place,
        message: "This heading is empty. Give the task a title.",
      });
    const { fields, text } = readFields(document, lines, "task", this.problems, this.names);
    const phase = (this.phase as Phase).id;
    this.tasks.push(newTask({ id, title, phase, spec: text, done: isTicked(heading), ...fields, ...place }));
  }

  private reportBoxes(document: Document, lines: readonly Line[]): void {
    const box = lines.find((line) => line.kind === "item" && line.mark !== undefined);
    if (!box) return;
    const message =
      'In this format only headings are tasks, so these checkboxes are only text. Make each a heading, or remove "stepwell: 1" and the fields to run the file as a checklist.';
    this.problems.push({ severity: "warning", ...placeOf(document, box), message });
  }

  private giveIds(): void {
    const ids = new Ids();
    const numbered = this.tasks.filter((task) => task.id && ids.take(task.id)).length > 0;
    const counts = new Map<number, number>();
    for (const task of this.tasks) {
      let position = (counts.get(task.phase) ?? 0) + 1;
      if (!task.id) {
        while (!ids.take(`${task.phase}.${position}`)) position++;
        task.id = `${task.phase}.${position}`;
        const message = `"${oneLine(task.title, 60)}" has no id, and is read as task ${task.id}. Number it, or head it "Notes" if it is no task.`;
        if (numbered) this.problems.push({ severity: "warning", file: task.file, line: task.line, message });
      }
      counts.set(task.phase, position);
    }
    const labels = new Ids();
    for (const { id } of this.requirements) labels.take(id);
    this.requirements.forEach((requirement, index) => {
      requirement.id ||= labels.like(`R${index + 1}`);
    });
  }

  /** References take the letter case of what they name. */
  private matchCase(): void {
    const speller = (things: readonly { id: string }[]): ((id: string) => string) => {
      const written = new Map(things.map(({ id }) => [id.toLowerCase(), id]));
      return (id) => written.get(id.toLowerCase()) ?? id;
    };
    const [task, requirement] = [speller(this.tasks), speller(this.requirements)];
    for (const { id } of this.requirements) this.numbered.delete(id);
    for (const each of this.tasks) {
      for (const dependency of each.requires) dependency.id = task(dependency.id);
      if (each.with) each.with = task(each.with);
      each.covers = each.covers.map((id) => requirement(this.numbered.get(id)?.id ?? id));
    }
  }
}

function checkVersion(document: Document): void {
  const stated = document.frontMatter.get("stepwell");
  if (!stated || Number(stated.value) === VERSION) return;
  const message =
    Number(stated.value) > VERSION
      ? `This plan is in version ${stated.value} of the format, and this Stepwell reads version ${VERSION}. Update Stepwell.`
      : `"${oneLine(stated.value, 40)}" is no version of the plan format. Write "stepwell: ${VERSION}".`;
  throw new Refusal(message, { file: document.file, line: stated.line });
}
