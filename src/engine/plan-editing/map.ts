// Where everything is in a plan's text. Lines count from 1, and columns from 0.
import { dirname, join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { isImported, type Phase, type Place, type Requirement, type Task } from "../../core/plan.ts";
import { isJson } from "../../formats/importers.ts";
import { type Document, type Line, readMarkdown } from "../../formats/markdown.ts";
import { type FieldName, readFieldLine } from "../../formats/stepwell/field-names.ts";
import { planOfFile } from "../../host/plan-files.ts";
import { type LoadedPlan, loadPlan } from "../../host/plan-source.ts";

/** `file` is absolute. An imported plan's requirements are in another document, and have no line. */
export type Entry = { id: string; title: string; file: string; line?: number } & (
  | { kind: "task"; task: Task }
  | { kind: "phase"; phase: Phase }
  | { kind: "requirement"; requirement: Requirement }
);

export interface Page {
  texts: string[];
  /** Absent for JSON. */
  document?: Document;
  /** Its phases and tasks, from the top. */
  sections: Entry[];
}

export class PlanMap {
  readonly entries: Entry[];
  readonly pages = new Map<string, Page>();
  private readonly byId = new Map<string, Entry>();

  private constructor(readonly loaded: LoadedPlan) {
    const { plan, files, sources } = loaded;
    const at = (place: Place) => ({ file: this.fileOf(place), line: place.line });
    this.entries = [
      ...plan.requirements.map((requirement): Entry => {
        const { id, text } = requirement;
        return { kind: "requirement", id, title: text, ...at(requirement), requirement };
      }),
      ...plan.phases.map(
        (phase): Entry => ({ kind: "phase", id: String(phase.id), title: phase.title, ...at(phase), phase }),
      ),
      ...plan.tasks.map(
        (task): Entry => ({ kind: "task", id: task.id, title: task.title, ...at(task), task }),
      ),
    ];
    // Of two with one id, the first is meant.
    for (const entry of this.entries.toReversed()) this.byId.set(keyOf(entry.kind, entry.id), entry);
    sources.forEach((source, index) => {
      const file = files[index] as string;
      const readable = plan.tasks.length > 0 || plan.format === "stepwell";
      this.pages.set(file, {
        texts: source.text.split(/\r\n?|\n/),
        document: readable && !isJson(file, source.text) ? readMarkdown(source) : undefined,
        sections: [],
      });
    });
    for (const entry of this.entries)
      if (entry.kind !== "requirement" && entry.line) this.pages.get(entry.file)?.sections.push(entry);
    for (const { sections } of this.pages.values())
      sections.sort((one, other) => (one.line ?? 0) - (other.line ?? 0));
  }

  /** The plan that a file is, or is part of. */
  static async of(file: string, unsaved: ReadonlyMap<string, string>): Promise<PlanMap | undefined> {
    try {
      const loaded = await loadPlan(await planOfFile(file), { independent: false, unsaved });
      return loaded.files.includes(file) ? new PlanMap(loaded) : undefined;
    } catch (error) {
      // Empty, or no text at all.
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  get isOurs(): boolean {
    return !isImported(this.loaded.plan);
  }

  /** The reader makes a plan of nearly any Markdown, so an editor needs a sign that one was meant. */
  isMeant(namedLikeOne: boolean): boolean {
    const documents = [...this.pages.values()].flatMap(({ document }) => document ?? []);
    const { plan, marked } = this.loaded;
    if (this.isDeclared) return true;
    if (!namedLikeOne || plan.tasks.length === 0) return false;
    if (!this.isOurs) return marked.length > 0;
    const isField = (line: Line): boolean =>
      line.kind === "item" && readFieldLine(line)?.spelling === "exact";
    return documents.some(({ lines }) => lines.some(isField));
  }

  /** Read from the text, since a plan that is refused, as for its version, has no format. */
  get isDeclared(): boolean {
    const text = this.loaded.sources[0]?.text ?? "";
    return readMarkdown({ text: text.slice(0, 10_000) }).frontMatter.has("stepwell");
  }

  fileOf({ file }: Place): string {
    const main = this.loaded.files[0] as string;
    return file ? join(dirname(main), file) : main;
  }

  find(kind: Entry["kind"], id: string): Entry | undefined {
    return this.byId.get(keyOf(kind, id));
  }

  /** The phase or task under which a line stands. */
  ownerAt(file: string, line: number): Entry | undefined {
    return this.pages.get(file)?.sections.findLast((entry) => (entry.line ?? 0) <= line);
  }

  /** The field whose value a line holds, on its own line or in a bullet below, and where that value starts. */
  fieldAt(file: string, line: number): { name: FieldName; from: number } | undefined {
    const { document, texts = [] } = this.pages.get(file) ?? {};
    const own = document?.lines[line - 1];
    if (!document || !own || !this.isOurs) return undefined;
    const text = texts[line - 1] as string;
    const field = readFieldLine(own);
    if (field) {
      const name = text.indexOf(field.written) + field.written.length;
      const from = name + (/^[*_`\s]*[:：=][*_]*/.exec(text.slice(name))?.[0].length ?? 0);
      return field.spelling === "typo" ? undefined : { name: field.name, from };
    }
    for (let above = line - 1; document.lines[above]?.kind === "item"; above--) {
      const parent = document.lines[above] as Line;
      if (parent.indent + 2 > own.indent) continue;
      const name = readFieldLine(parent)?.name;
      return name && { name, from: /^\s*\S+/.exec(text)?.[0].length ?? 0 };
    }
    return undefined;
  }
}

function keyOf(kind: Entry["kind"], id: string): string {
  return `${kind} ${id.toLowerCase()}`;
}
