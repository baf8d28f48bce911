import type { Problem, Task } from "../../core/plan.ts";
import { oneLine } from "../../core/text.ts";
import { type Document, type Line, placeOf, textOf } from "../markdown.ts";
import { type FieldLine, type FieldName, readFieldLine } from "./field-names.ts";
import { fromVerbatim, opensVerbatim } from "./literal.ts";
import {
  isNothing,
  readDependencies,
  readFiles,
  readLevel,
  readNames,
  readSize,
  readYesOrNo,
} from "./values.ts";
import { readScript, readVerify } from "./verify.ts";

export type Fields = Partial<Pick<Task, FieldName>>;

const EXPECTED: Record<FieldName, string> = {
  requires: 'ids such as "1.1, 1.2 (checkpoint), phase 1", or "none"',
  files: "each path in backticks",
  verify: "a command in backticks",
  level: "L0, L1, L2 or L3",
  size: "S, M or L",
  covers: "ids of requirements",
  research: "ids of research decisions",
  with: "the id of one task",
  optional: "yes or no",
  done: "yes or no",
};

/**
 * Takes the fields out of a task's or a phase's lines; the rest is its text.
 * In the list that opens the text a bad value is an error. Further down, the line may be
 * prose that only looks like a field, so it stays in the text with a warning.
 */
export function readFields(
  document: Document,
  lines: readonly Line[],
  owner: "task" | "phase",
  problems: Problem[],
  tasks: ReadonlySet<string>,
): { fields: Fields; text: string } {
  const fields: Fields = {};
  const text: Line[] = [];
  let opening = true;
  let underHeading = false;
  let parent: Line | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    if (line.kind !== "blank" && parent && line.indent < parent.indent + 2) parent = undefined;
    const field = readFieldLine(line);
    const report = (severity: Problem["severity"], message: string): void => {
      problems.push({ severity, ...placeOf(document, line), message });
    };
    if (field) {
      const more = continuation(lines, index, field);
      const position = parent || underHeading ? "nested" : opening ? "opening" : "late";
      if (takeField(fields, field, more, { owner, position, listed: line.kind === "item", tasks }, report)) {
        index += more.length;
        continue;
      }
    }
    text.push(line);
    if (line.kind === "item") parent ??= line;
    else if (line.kind !== "blank" && !field && !parent) opening = false;
    if (line.kind === "heading") underHeading = true;
  }
  return { fields, text: fromVerbatim(textOf(text)) };
}

/** The lines that go on with a field's value: a wrapped line, sub-bullets or a fenced block. */
function continuation(lines: readonly Line[], start: number, field: FieldLine): Line[] {
  const first = lines[start] as Line;
  let end = start + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] as Line;
    const previous = lines[index - 1] as Line;
    if (line.kind === "blank") continue;
    const awaited = !field.value && end === start + 1;
    const indented = line.indent >= first.indent + 2;
    const goesOn =
      line.kind === "code"
        ? field.name === "verify" && (awaited || previous.kind === "code")
        : line.kind === "item"
          ? line.mark === undefined &&
            (indented || (!field.value && first.kind === "text" && (awaited || previous.kind === "item")))
          : line.kind === "text" &&
            previous.kind !== "blank" &&
            (isOpen(previous.text) ||
              (indented && (awaited || field.name === "verify" || /^[`,(]|^\S*[\d/]\S*$/.test(line.text))));
    if (!goesOn || (line.kind !== "code" && readFieldLine(line))) break;
    end = index + 1;
  }
  return lines.slice(start + 1, end);
}

function isOpen(text: string): boolean {
  return /[,，、]$/.test(text) || text.split("`").length % 2 === 0;
}

interface Context {
  owner: "task" | "phase";
  position: "opening" | "late" | "nested";
  listed: boolean;
  /** What may name a task, in lower case. */
  tasks: ReadonlySet<string>;
}

/** Returns whether the field's lines are used up. If not, they stay in the text. */
function takeField(
  fields: Fields,
  { name, written, value, spelling }: FieldLine,
  more: readonly Line[],
  { owner, position, listed, tasks }: Context,
  report: (severity: Problem["severity"], message: string) => void,
): boolean {
  const kept = `so the line is only part of the ${owner}'s text`;
  // With no bullet, "Research: see the wiki" may be the first sentence of the text.
  const meant = spelling === "exact" && position === "opening" && (listed || name === "requires");
  if (owner === "phase" && name !== "requires") {
    if (meant) report("warning", `A phase has no "${name}" field, ${kept}. Move it under a task's heading.`);
    return false;
  }
  const entries = entriesOf(value, more);
  const script = scriptOf(more.filter((line) => line.kind === "code"));
  const checks = name === "verify" ? entries.map(readVerify) : [];
  const read: Fields | undefined =
    name === "verify"
      ? { verify: [...checks.flatMap((check) => check.commands), ...(script ? [script] : [])] }
      : readValue(name, entries.join("\n"), tasks);
  const prose = checks.some((check) => check.prose);

  if (spelling === "typo") {
    // Running in the wrong order does more harm than stopping to ask.
    const severity = name === "requires" && read && position === "opening" ? "error" : "warning";
    if (read || position === "opening")
      report(severity, `"${written}" is not a field. If you mean "${name}", write that.`);
    return false;
  }
  if (position === "nested") {
    if (read && !prose && (spelling === "exact" || name === "requires")) {
      report(
        "warning",
        `"${written}" stands inside other text, ${kept}. To make it a field, move it directly under the heading.`,
      );
    }
    return false;
  }
  if (spelling === "alias" && (!read || prose || (position === "late" && name !== "requires"))) {
    if (position === "opening" || name === "requires" || (read && !prose)) {
      report(
        "warning",
        `"${written}" is not a field, ${kept}. If you mean "${name}", write that, with ${EXPECTED[name]}.`,
      );
    }
    return false;
  }
  if (!read) {
    const message = `Cannot read "${name}: ${oneLine(entries.join(", "), 60)}"`;
    report(meant ? "error" : "warning", `${message}${meant ? "" : `, ${kept}`}. Write ${EXPECTED[name]}.`);
    return false;
  }
  if (spelling === "alias") report("warning", `"${written}" is read as "${name}:". Write that instead.`);
  if (position === "late" && read.done) {
    report(
      "warning",
      "This line marks the task as done, so it will not run. Reword it if that is not meant.",
    );
  }
  if (prose) {
    const runs = read.verify?.length ? "Only the command in it is run" : "Nothing in it is run";
    report(
      "warning",
      `This "verify" holds prose, which goes to the agent as guidance. ${runs}. For a check, write only ${EXPECTED.verify}.`,
    );
  }
  if (!merge(fields, read, name))
    report("error", `"${name}" is given twice, with different values. Keep one.`);
  return !prose;
}

function scriptOf(code: readonly Line[]): string {
  if (opensVerbatim(code[0]?.text ?? "")) return fromVerbatim(textOf(code));
  return readScript(code.filter((line) => !/^(```|~~~)/.test(line.text)).map((line) => line.raw));
}

/** A sub-bullet starts an entry; any other line is the entry before it, wrapped. */
function entriesOf(value: string, more: readonly Line[]): string[] {
  const entries = [value];
  for (const line of more) {
    if (line.kind === "item") entries.push(line.text);
    else if (line.kind === "text") entries.push(`${entries.pop()} ${line.text}`);
  }
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

function readValue(
  name: Exclude<FieldName, "verify">,
  value: string,
  tasks: ReadonlySet<string>,
): Fields | undefined {
  const as = (read: Fields[FieldName]): Fields | undefined =>
    read === undefined ? undefined : { [name]: read };
  if (!value) return {};
  switch (name) {
    case "requires":
      return as(readDependencies(value, tasks));
    case "files":
      return as(readFiles(value));
    case "covers":
    case "research":
      return as(readNames(value));
    case "level":
      return as(readLevel(value));
    case "size":
      return as(readSize(value));
    case "optional":
    case "done":
      return as(readYesOrNo(value));
    case "with": {
      if (isNothing(value)) return {};
      const [first, second] = readDependencies(value, tasks) ?? [];
      return first?.gate === "accepted" && !second ? as(first.id) : undefined;
    }
  }
}

/** A list that is given twice grows. Returns false when a single value contradicts the earlier one. */
function merge(fields: Fields, read: Fields, name: FieldName): boolean {
  const [before, now] = [fields[name], read[name]];
  if (Array.isArray(before) && Array.isArray(now)) for (const entry of now) (before as unknown[]).push(entry);
  else if (before === undefined) Object.assign(fields, read);
  else return now === undefined || now === before;
  return true;
}
