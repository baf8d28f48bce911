import { pathProblem } from "../core/lint.ts";
import { type Dependency, newTask, type Phase, type Plan, type Problem, type Task } from "../core/plan.ts";
import type { Format, ReadOptions } from "./format.ts";
import { Ids, splitId, unwrap } from "./ids.ts";
import { PLAN_LIMITS, Refusal, tooMany } from "./limits.ts";
import { type Block, flatten, nest } from "./lists.ts";
import {
  type Document,
  isTicked,
  type Line,
  paragraphs,
  placeOf,
  type Section,
  spans,
  textOf,
} from "./markdown.ts";

/** An extension tells a file from a package, a route or a date pattern, which have slashes too. */
const FILE = /^(?!@|www\.)(?:[\p{L}\p{N}_.@()[\]$+-]+\/)+[\p{L}\p{N}_.@[\]$+-]+$/u;
const FILE_NAME = /(?:\.[a-z][a-z\d]{0,9}|\/(?:Dockerfile|Makefile))$/i;
const STRAY_BOX = /^(?:>[>\s]*(?:[-*+]|\d+[.)])|[-*+]|\|(?:[^|]*\|)*?)\s*\[[ xX]\]\s/;

export const checklist: Format = {
  name: "checklist",
  recognises: () => true,
  read: (documents, options) => new ChecklistReader(options).read(documents),
};

class ChecklistReader {
  private readonly phases: Phase[] = [];
  /** A task's id is empty until all the items' own ids are known. */
  private readonly tasks: Task[] = [];
  private readonly problems: Problem[] = [];
  private readonly goal: string[] = [];
  private repeated = 0;

  constructor(private readonly options: ReadOptions) {}

  read(documents: readonly Document[]): { plan: Plan; problems: Problem[] } {
    const first = documents[0]?.root.children[0];
    const titled =
      first && (first.depth === 1 || documents[0]?.root.children.length === 1) ? first : undefined;
    const title =
      unwrap(titled?.heading?.text ?? "") ||
      documents[0]?.frontMatter.get("title")?.value ||
      this.options.name;
    for (const document of documents) this.readSection(document, document.root, "", title, titled);
    this.giveIds();
    if (!this.options.independent) this.chain();
    const { phases, tasks, problems } = this;
    const goal = paragraphs(this.goal) || title;
    return { plan: { format: "checklist", title, goal, requirements: [], phases, tasks }, problems };
  }

  private readSection(
    document: Document,
    section: Section,
    above: string,
    title: string,
    titled?: Section,
  ): void {
    const { heading } = section;
    const blocks = nest(document, section.body);
    const work = blocks.filter(holdsBox);
    const prose = textOf(flatten(blocks.filter((block) => !holdsBox(block))));
    const top = !heading || section === titled;
    for (const line of heading ? [heading, ...section.body] : section.body) this.reportStray(document, line);

    let context = above;
    if (top) this.goal.push(prose);
    else if (hasWork(section)) context = paragraphs([above, prose && heading.raw, prose]);
    else this.goal.push(heading.raw, prose);

    if (work.length > 0) {
      const id = this.phases.length + 1;
      const place = placeOf(document, heading ?? work[0]?.line);
      this.repeat(above, document, heading);
      this.phases.push({
        id,
        title: unwrap(heading?.text ?? "").replace(/^phase\s*\d+\s*[:：–—-]\s*(?=\S)/i, "") || title,
        text: top ? "" : paragraphs([above, prose]),
        requires: id > 1 && !this.options.independent ? [id - 1] : [],
        ...place,
      });
      for (const block of work) this.readItem(document, block, "");
    }
    for (const child of section.children) this.readSection(document, child, context, title, titled);
  }

  private readItem(document: Document, { line, children }: Block, context: string): void {
    const below = children.filter(holdsBox);
    const own = textOf(flatten(children.filter((child) => !holdsBox(child))));
    const warn = (message: string): void => this.warn(document, line, message);
    if (below.length > 0) {
      const start = this.tasks.length;
      const text = paragraphs([context, `Part of: ${line.text}`, own]);
      for (const child of below) this.readItem(document, child, text);
      if (isTicked(line) && this.tasks.slice(start).some((task) => !task.done)) {
        warn(
          "This item is ticked, but some under it are not, and those will run. Tick them if they are done.",
        );
      }
      return;
    }
    if (!line.text && !own) {
      warn("This checkbox has no text, so it is not read as work. Describe it or delete it.");
      return;
    }
    const { id = "", title } = splitId(line.text || (own.split("\n", 1)[0] ?? ""));
    const done = isTicked(line);
    if (!done && title.startsWith("~~")) {
      warn("This item is struck out but not ticked, so it will run. Tick it or delete it to leave it out.");
    } else if (!done && line.mark) {
      warn(`The mark [${line.mark}] is read as not done, so this item will run. Write [x] if it should not.`);
    }
    if (this.tasks.length === PLAN_LIMITS.tasks) {
      throw new Refusal(tooMany("tasks", PLAN_LIMITS.tasks), placeOf(document, line));
    }
    this.repeat(context, document, line);
    const files = own ? [] : filesIn(title);
    this.tasks.push(
      newTask({
        id,
        title,
        phase: this.phases.length,
        spec: paragraphs([own, context]),
        files,
        size: files.length > 0 ? "S" : "M",
        done,
        ...placeOf(document, line),
      }),
    );
  }

  private repeat(context: string, document: Document, line: Line | undefined): void {
    this.repeated += context.length;
    if (this.repeated <= PLAN_LIMITS.context) return;
    const message =
      "Too much text stands above too many items, each of which repeats it. Move it to a file of its own.";
    throw new Refusal(message, placeOf(document, line));
  }

  private giveIds(): void {
    const ids = new Ids();
    const keeps = this.tasks.map((task) => task.id !== "" && ids.take(task.id));
    this.tasks.forEach((task, index) => {
      if (keeps[index]) return;
      const written = task.id;
      task.id = ids.like(written || String(index + 1));
      if (!written) return;
      const message = `An earlier item has the id ${written} too, so this one is ${task.id}. Renumber it to choose its id.`;
      this.problems.push({ severity: "warning", file: task.file, line: task.line, message });
    });
  }

  private chain(): void {
    const after = (task: Task): Dependency => ({ id: task.id, gate: "checkpoint" });
    let previous: Task | undefined;
    let lastOpen: Task | undefined;
    for (const task of this.tasks) {
      if (previous?.phase === task.phase) task.requires.push(after(previous));
      // A ticked item holds nothing back, so the order must reach past it.
      if (!task.done && lastOpen !== previous && lastOpen?.phase === task.phase)
        task.requires.push(after(lastOpen));
      previous = task;
      if (!task.done) lastOpen = task;
    }
  }

  private reportStray(document: Document, line: Line): void {
    if (line.kind === "code") return;
    const stray = line.kind === "heading" ? line.mark !== undefined : STRAY_BOX.test(line.text.slice(0, 500));
    if (stray)
      this.warn(document, line, 'This checkbox is not read as work. To run it, start a line with "- [ ]".');
  }

  private warn(document: Document, line: Line, message: string): void {
    this.problems.push({ severity: "warning", ...placeOf(document, line), message });
  }
}

function holdsBox(block: Block): boolean {
  return block.line.mark !== undefined || block.children.some(holdsBox);
}

function hasWork(section: Section): boolean {
  return section.body.some((line) => line.mark !== undefined) || section.children.some(hasWork);
}

function filesIn(title: string): string[] {
  const paths = spans(title)
    .filter(({ code, text }) => code && text.length < 300 && FILE.test(text) && FILE_NAME.test(text))
    .map(({ text }) => text.replace(/^\.\//, ""));
  const files = [...new Set(paths)];
  return files.length <= 2 && !files.some(pathProblem) ? files : [];
}
