// Finds the work in a Markdown plan. The formats differ only in the `Dialect` and in what they add afterwards.
import type { Problem } from "../../core/plan.ts";
import { some } from "../../core/text.ts";
import type { ReadOptions } from "../format.ts";
import { unwrap } from "../ids.ts";
import { PLAN_LIMITS, Refusal, tooMuchContext } from "../limits.ts";
import { type Block, flatten, nest } from "../lists.ts";
import {
  type Document,
  isTicked,
  type Line,
  linesOf,
  paragraphs,
  placeOf,
  type Section,
  textOf,
} from "../markdown.ts";
import { type Draft, type Group, type Item, newItem, warning } from "./draft.ts";
import { headingState, isPhaseHeading, isTaskHeading, namesCriteria, namesTestsFirst } from "./headings.ts";
import { labelOf, readLabel } from "./label.ts";
import { declaredIn } from "./references.ts";
import { nestByIds, withoutRepeats } from "./repairs.ts";

export interface Dialect {
  /** Every task has an id, so a list without any is not work. */
  numbered?: boolean;
  /** Headings of the tool's template, whose text would only dilute the goal. */
  boilerplate?: RegExp;
  /** Whether a task's heading is work even with no checkbox under it. */
  standsAlone?(heading: Line): boolean;
  /** Lines that are work although they have no checkbox. */
  unboxed?: ReadonlySet<Line>;
}

/** `task`: below a task. `aside`: under a heading such as "Acceptance criteria". */
interface Scope {
  task: boolean;
  aside: boolean;
}

interface Content {
  items: Item[];
  text: string;
  /** Checkboxes that say when something is done, and are no work themselves. */
  criteria: Line[];
}

const STRAY_BOX =
  /^(?:>[>\s]*(?:[-*+]|\d+[.)])|[-*+]|~~|\*\*|\|(?:[^|]*\|)*?)\s*\[[ xX]\]\s|^\[[^\]\d]{1,2}\]\s\**T\d|\S ?- \[[ xX]\] /;

export function outline(documents: readonly Document[], options: ReadOptions, dialect: Dialect): Draft {
  const draft = new Outline(dialect, true).read(documents, options);
  // A file that holds nothing but criteria is a list of work after all.
  return draft.groups.length > 0 ? draft : new Outline(dialect, false).read(documents, options);
}

class Outline {
  private readonly groups: Group[] = [];
  private readonly problems: Problem[] = [];
  private readonly goal: string[] = [];
  private readonly headed = new Set<Item>();
  private readonly criteria: { document: Document; line: Line }[] = [];
  private document!: Document;
  private title = "";
  private titled: Section | undefined;
  private hasIds = false;
  private lists = 0;
  private repeated = 0;

  constructor(
    private readonly dialect: Dialect,
    private readonly choosy: boolean,
  ) {}

  read(documents: readonly Document[], options: ReadOptions): Draft {
    const headings = documents[0]?.root.children ?? [];
    const [first] = headings;
    const heads =
      first &&
      (first.depth === 1 || (headings.length === 1 && !isPhaseHeading(first))) &&
      !isTaskHeading(first);
    this.titled = heads ? first : undefined;
    this.title =
      unwrap(this.titled?.heading?.text ?? "") ||
      documents[0]?.frontMatter.get("title")?.value ||
      options.name;
    this.hasIds = documents.some(({ lines }) =>
      lines.some((line) => (line.mark !== undefined || line.kind === "heading") && this.hasId(line)),
    );
    for (const document of documents) {
      this.document = document;
      this.readSection(document.root, "", false);
      for (const line of document.lines) this.reportStray(line);
    }
    this.reportCriteria();
    const { title, problems } = this;
    const groups = withoutRepeats(this.groups, this.headed, problems);
    return { title, goal: paragraphs(this.goal) || title, groups, problems };
  }

  /** A section outside any phase: it is one itself, holds some, or is part of the goal. */
  private readSection(section: Section, above: string, testsFirst: boolean): void {
    const { heading } = section;
    const top = !heading || section === this.titled;
    const whole = !top && isPhaseHeading(section);
    const scope: Scope = { task: false, aside: !top && this.isAside(heading, false) };
    const { items, text } = whole ? this.readWhole(section, scope) : this.readBody(section.body, scope);
    const open = (): Group => {
      this.repeated += above.length + (top ? 0 : text.length);
      if (this.repeated > PLAN_LIMITS.context)
        throw new Refusal(tooMuchContext, placeOf(this.document, heading));
      const group: Group = {
        title: unwrap(heading?.text ?? "").replace(/^phase\s*[\d.]+\s*[:：–—-]\s*(?=\S)/i, "") || this.title,
        text: top ? "" : paragraphs([above, text]),
        items: [],
        testsFirst,
        ...placeOf(this.document, heading ?? section.body.find((line) => this.isBox(line))),
      };
      this.groups.push(group);
      return group;
    };
    const [phases, notes] = [this.groups.length, this.goal.length];
    let group = items.length > 0 ? Object.assign(open(), { items }) : undefined;
    this.goal.push(top ? text : paragraphs([heading.raw, text]));

    const context = top ? above : paragraphs([above, text && heading.raw, text]);
    for (const [index, child] of whole ? [] : section.children.entries()) {
      const ahead =
        testsFirst || (child !== this.titled && namesTestsFirst(child, section.children[index + 1]));
      const item = isTaskHeading(child) ? this.readHeading(child, section, scope) : undefined;
      if (item) {
        if (!group || group !== this.groups.at(-1)) group = open();
        group.items.push(item);
      } else if (isTaskHeading(child)) this.goal.push(textOf(linesOf(child)));
      else this.readSection(child, context, ahead);
    }
    if (top) return;
    if (this.groups.length > phases) this.goal[notes] = "";
    else if (this.dialect.boilerplate?.test(heading.text)) this.goal.length = notes;
  }

  /** A section with all that is below it. */
  private readWhole(section: Section, scope: Scope): Content {
    const content = this.readBody(section.body, scope);
    const texts = [content.text];
    for (const [index, child] of section.children.entries()) {
      const item = this.readHeading(child, section, scope, content.criteria);
      if (!item) texts.push(textOf(linesOf(child)));
      else {
        item.testsFirst = !item.id && namesTestsFirst(child, section.children[index + 1]);
        content.items.push(item);
      }
    }
    return { ...content, text: paragraphs(texts) };
  }

  /** A heading that is a task, or that gathers some. If it is only text, its criteria go to `outer`. */
  private readHeading(section: Section, parent: Section, scope: Scope, outer: Line[] = []): Item | undefined {
    const heading = section.heading as Line;
    const task = isTaskHeading(section);
    const { items, text, criteria } = this.readWhole(section, {
      task: task || scope.task,
      aside: !task && (scope.aside || this.isAside(heading, scope.task)),
    });
    const alone =
      task && (criteria.length > 0 || heading.mark !== undefined || this.standsAlone(section, parent));
    if (items.length === 0 && !alone) {
      for (const line of criteria) outer.push(line);
      return undefined;
    }
    const item = this.itemAt(heading, text, items, task ? -(parent.heading?.number ?? 0) : undefined);
    Object.assign(item, headingState(section, items.length === 0 ? criteria : []), task ? {} : { id: "" });
    this.headed.add(item);
    return item;
  }

  private standsAlone(section: Section, parent: Section): boolean {
    const heading = section.heading as Line;
    if (this.dialect.standsAlone?.(heading)) return true;
    // Among tasks with steps, one without any is still a task.
    const neighbour =
      parent.children.find(isTaskHeading) === section ? parent.children.at(-1) : parent.children[0];
    return /^\W*(?:task|step|US-)/i.test(heading.text) && !!neighbour?.body.some((line) => this.isBox(line));
  }

  private readBody(lines: readonly Line[], scope: Scope): Content {
    return this.readBlocks(nest(this.document, lines), scope);
  }

  private readBlocks(blocks: readonly Block[], scope: Scope): Content {
    const [items, prose, criteria]: [Item[], Block[], Line[]] = [[], [], []];
    for (const list of listsOf(blocks)) {
      const id = ++this.lists;
      const lead = list[0]?.line;
      const listed = list.some((block) => this.holds(block, this.hasId));
      const aside =
        !listed &&
        this.choosy &&
        (scope.aside ||
          (scope.task
            ? lead?.kind === "text" && namesCriteria(lead.text, true)
            : this.dialect.numbered && this.hasIds));
      const before = criteria.length;
      for (const block of list) {
        const { line } = block;
        const boxed = this.holds(block, this.isBox);
        if (boxed && !aside && !(scope.task && !this.isBox(line) && namesCriteria(line.text, true))) {
          const item = this.readItem(block, id, scope);
          if (item) items.push(item);
          continue;
        }
        prose.push(block);
        if (boxed) for (const each of flatten([block])) if (this.isBox(each)) criteria.push(each);
      }
      this.noteCriteria(criteria[before], scope);
    }
    return { items: nestByIds(items), text: textOf(flatten(prose)), criteria };
  }

  private readItem({ line, children }: Block, list: number, scope: Scope): Item | undefined {
    const below: Scope = { task: scope.task || this.isBox(line), aside: false };
    const { items, text } = children.length > 0 ? this.readBlocks(children, below) : { items: [], text: "" };
    if (items.length === 0 && !this.isBox(line)) return undefined;
    if (!line.text && !text && items.length === 0) {
      this.warn(line, "This checkbox has no text, so it is not read as work. Describe it or delete it.");
      return undefined;
    }
    const item = this.itemAt(line, text, items, list);
    if (line.mark && !item.done && !item.leftOut && items.length === 0)
      this.warn(
        line,
        `The mark [${line.mark}] is read as not done, so this item will run. Write [x] if it should not.`,
      );
    return item;
  }

  private itemAt(line: Line, text: string, children: Item[], list: number | undefined): Item {
    const { id, title, parallel, optional, leftOut } = line.text
      ? labelOf(line)
      : readLabel(text.split("\n", 1)[0] ?? "");
    return newItem({
      id,
      title,
      text,
      children,
      done: isTicked(line),
      marks: line.mark === undefined ? [] : [{ line: line.number }],
      optional,
      leftOut,
      together: parallel ? list : undefined,
      ...declaredIn(title, text),
      ...placeOf(this.document, line),
    });
  }

  private readonly isBox = (line: Line): boolean =>
    line.mark !== undefined || this.dialect.unboxed?.has(line) === true;

  /** Spec Kit numbers the questions of its review checklists too. */
  private readonly hasId = (line: Line): boolean =>
    (this.isBox(line) || (line.kind === "heading" && /^\W*T\d/.test(line.text))) &&
    /^(?!CHK|[AS]C-?\d)./.test(labelOf(line).id);

  private holds(block: Block, test: (line: Line) => boolean): boolean {
    return test(block.line) || block.children.some((child) => this.holds(child, test));
  }

  private isAside(heading: Line, inTask: boolean): boolean {
    return (
      namesCriteria(heading.text, inTask) ||
      (this.hasIds && /(?:validation|verification|review) checklist/i.test(heading.text))
    );
  }

  private noteCriteria(line: Line | undefined, { task }: Scope): void {
    if (line && task) this.criteria.push({ document: this.document, line });
    else if (line) {
      const fix = this.hasIds ? "give it an id like the others" : "move it under another heading";
      this.warn(line, `These checkboxes are read as criteria, not as work. To run one, ${fix}.`);
    }
  }

  /** Once for the plan, since a plan that has criteria has them under every task. */
  private reportCriteria(): void {
    const [first] = this.criteria;
    if (!first) return;
    const lines = some(this.criteria.map(({ line }) => String(line.number)));
    const message = `Checkboxes that are a task's criteria are read as part of its text, not as work (from line ${lines}).`;
    this.problems.push(warning(placeOf(first.document, first.line), message));
  }

  private reportStray(line: Line): void {
    if (line.kind === "code" || line.kind === "comment") return;
    const stray =
      line.kind === "heading"
        ? line.mark !== undefined && !labelOf(line).id
        : line.text.includes("[") && STRAY_BOX.test(line.text.slice(0, 500).replace(/`[^`]*`/g, ""));
    if (stray) this.warn(line, 'This checkbox is not read as work. To run it, start a line with "- [ ]".');
  }

  private warn(line: Line, message: string): void {
    this.problems.push(warning(placeOf(this.document, line), message));
  }
}

/** A line of prose ends one list and leads the next. */
function listsOf(blocks: readonly Block[]): Block[][] {
  const lists: Block[][] = [];
  for (const block of blocks) {
    if (block.line.kind === "text" || lists.length === 0) lists.push([]);
    lists.at(-1)?.push(block);
  }
  return lists;
}
