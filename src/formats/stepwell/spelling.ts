// Spells each piece of a plan as plainly as the reader allows. Where in doubt, the reader is asked.
import type { Dependency, Phase, Requirement, Task } from "../../core/plan.ts";
import { codeSpan, printable } from "../../core/text.ts";
import { readMarkdown, textOf } from "../markdown.ts";
import { readFieldLine } from "./field-names.ts";
import { isTitleText, readHeading } from "./headings.ts";
import { toEntities, toVerbatim } from "./literal.ts";
import { readRequirements } from "./requirements.ts";
import { readDependencies, readFiles, readNames } from "./values.ts";
import { readVerify } from "./verify.ts";

/** What no heading can hold: a line break, a comment, closing hashes, and what looks like an entity. */
const NOT_IN_HEADING = /[^\S ]|<(?=!--)|#$|&(?=#)/gu;
const MARKUP_IN_HEADING = /^.|[^\S ]|<(?=!--)|#$|&(?=#)|[*０-９]/gsu;
const NOT_IN_NAME = /^.|[^a-z\d_-]/gisu;

/** The reader drops these differences, so they must not decide how a text is written. */
function tidy(text: string): string {
  const lines = printable(text.replace(/\r\n?/g, "\n")).replaceAll("\u00a0", " ").split("\n");
  return lines
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
}

function staysText(text: string, boxes: boolean): boolean {
  // Dashes could open front matter, and indentation could attach the text to the field above.
  if (/^\s|<!--|`verbatim/.test(text) || text.split("\n").some((line) => line.trim() === "---")) return false;
  // A heading after the text shows whether a fence was left open.
  const { root } = readMarkdown({ text: `${text}\n\n## End` });
  return (
    root.children.length === 1 &&
    textOf(root.body) === text &&
    root.body.every((line) => !readFieldLine(line) && (boxes || line.mark === undefined))
  );
}

/** Only under a task are checkboxes ordinary text. */
export function spellText(source: string, { boxes = false } = {}): string {
  const text = tidy(source);
  return !text || staysText(text, boxes) ? text : toVerbatim(text);
}

function spellTitle(source: string, readsBack: (written: string, title: string) => boolean): string {
  const title = printable(source).trim();
  const plain = toEntities(title, NOT_IN_HEADING);
  return readsBack(plain, title) ? plain : toEntities(title, MARKUP_IN_HEADING);
}

export function spellPlanTitle(title: string): string {
  return spellTitle(title, (written) => /^[\p{L}\p{N}]/u.test(written) && isTitleText(written));
}

export function spellPhaseHeading({ id, title }: Phase): string {
  const start = `Phase ${id}`;
  if (title === start) return start;
  return `${start}: ${spellTitle(title, (written, meant) => readHeading(`${start}: ${written}`).phase?.title === meant)}`;
}

function quotedId(id: string): string {
  return `\`${toEntities(id, /[\s`<&:：=]/gu)}\``;
}

export function spellTaskHeading({ id, title }: Task): string {
  const bare = readHeading(`${id} Title`);
  const plain = /^[\w.-]+$/.test(id) && bare.id === id && bare.title === "Title" && !bare.phase;
  const start = plain ? id : `Task ${quotedId(id)}:`;
  return `${start} ${spellTitle(title, (written, meant) => readHeading(`${start} ${written}`).title === meant)}`;
}

export function spellRequirement({ id, priority, text: source }: Requirement): string {
  const text = tidy(source).trim();
  const indented = (block: string): string => block.replace(/\n(?=[^\n])/g, "\n  ");
  const start = `- ${/^[a-z]{0,8}-?\d(?:[\w.-]{0,19}[a-z\d])?$/i.test(id) ? id : quotedId(id)} (${priority}):`;
  const plain = `${start} ${indented(text)}`;
  // Deep indentation could pass the limit on nesting.
  if (staysText(plain, false) && !/\n\s{16}/.test(text)) {
    const document = readMarkdown({ text: plain });
    const { found, text: rest } = readRequirements(document, document.root.body);
    if (found.length === 1 && found[0]?.text === text && !rest) return plain;
  }
  return start + indented(`\n${toVerbatim(text)}`);
}

/** `readsBack` gets the name alone; the pattern keeps it from running into its neighbours in a list. */
function spellName(name: string, readsBack: boolean): string {
  return readsBack && /^[\p{L}\p{N}_.-]*[\p{L}\p{N}]$/u.test(name) ? name : toEntities(name, NOT_IN_NAME);
}

export function spellNames(names: readonly string[]): string {
  return names.map((name) => spellName(name, readNames(name)?.[0] === name)).join(", ");
}

export function spellDependency({ id, gate }: Dependency, tasks: ReadonlySet<string>): string {
  if (gate === "phase") return `phase ${id}`;
  const [read] = readDependencies(id, tasks) ?? [];
  const name = spellName(id, read?.id === id && read.gate === "accepted");
  return gate === "checkpoint" ? `${name} (checkpoint)` : name;
}

export function spellFiles(files: readonly string[]): string {
  const spell = (file: string): string =>
    readFiles(`\`${file}\``)?.[0] === file && !/[`<]|[^\S ]/.test(file)
      ? file
      : toEntities(file, /^.|[\s`<&\\/]/gsu);
  return files.map((file) => `\`${spell(file)}\``).join(", ");
}

/** What follows "verify:". */
export function spellCommand(source: string): string {
  const command = tidy(source);
  const inline = codeSpan(command);
  const fits = !/\n|<!--/.test(command) && readVerify(inline).commands[0] === command;
  return fits ? ` ${inline}` : `\n${toVerbatim(command)}`;
}
