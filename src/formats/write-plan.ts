// Writes any plan in Stepwell's format, so that `readPlan` gives it back.
import { languageOf, type Translator, translator } from "../core/language.ts";
import type { Phase, Plan, Task } from "../core/plan.ts";
import { count, oneLine } from "../core/text.ts";
import { paragraphs } from "./markdown.ts";
import { INDEX_HEADING, readHeading } from "./stepwell/headings.ts";
import { toEntities } from "./stepwell/literal.ts";
import {
  spellCommand,
  spellDependency,
  spellFiles,
  spellNames,
  spellPhaseHeading,
  spellPlanTitle,
  spellRequirement,
  spellTaskHeading,
  spellText,
} from "./stepwell/spelling.ts";

/** In characters, of up to four bytes each: well within any file system's limit on a name. */
const LONGEST_SLUG = 40;

interface WrittenPhase {
  phase: Phase;
  tasks: number;
  text: string;
}

/** `plan.md`, then a file for each phase in the order of their numbers. Paths have forward slashes. */
export function writePlan(plan: Plan): { file: string; text: string }[] {
  const phases = writePhases(plan).sort((one, other) => one.phase.id - other.phase.id);
  const index = phases.length > 0 ? `## ${INDEX_HEADING}\n${phases.map(indexLine).join("\n")}` : "";
  return [
    { file: "plan.md", text: `${paragraphs([writeHead(plan), index])}\n` },
    ...phases.map(({ phase, text }) => ({ file: fileOf(phase), text: `${text}\n` })),
  ];
}

export function writePlanAsOne(plan: Plan): string {
  return `${paragraphs([writeHead(plan), ...writePhases(plan).map(({ text }) => text)])}\n`;
}

function translatorFor(plan: Plan): Translator {
  return translator({ language: languageOf(plan) });
}

function writeHead(plan: Plan): string {
  const { title, goal, requirements } = plan;
  const t = translatorFor(plan);
  return paragraphs([
    `---\nstepwell: 1\n---\n# ${spellPlanTitle(title) || "Plan"}`,
    goal === title ? "" : spellText(goal),
    requirements.length > 0 ? `${t`## Requirements`}\n${requirements.map(spellRequirement).join("\n")}` : "",
  ]);
}

function writePhases(plan: Plan): WrittenPhase[] {
  const t = translatorFor(plan);
  const ids = new Set(plan.tasks.map(({ id }) => id.toLowerCase()));
  const written = new Map<number, string[]>(plan.phases.map(({ id }) => [id, []]));
  for (const task of plan.tasks) written.get(task.phase)?.push(writeTask(task, ids));
  return plan.phases.map((phase, index) => {
    const tasks = written.get(phase.id) ?? [];
    // The order is spelt out, so that it does not depend on `--independent` or on where a phase stands.
    const first = index === 0 && plan.phases.every(({ id }) => id >= phase.id);
    const after = phase.requires.map((id) => `phase ${id}`).join(", ") || (first ? "" : "none");
    const heading = `## ${phaseHeading(t, phase)}${after && `\n- requires: ${after}`}`;
    return { phase, tasks: tasks.length, text: paragraphs([heading, spellText(phase.text), ...tasks]) };
  });
}

/** Translated only if the reader takes it for the same phase. Fields and the index are syntax, and never are. */
function phaseHeading(t: Translator, phase: Phase): string {
  const translated = t`Phase ${phase.id}: ${phase.title}`;
  const spelt = spellPhaseHeading(phase);
  const read = readHeading(translated).phase;
  const needsNoEscapes = spelt === `Phase ${phase.id}: ${phase.title}`;
  return needsNoEscapes && read?.id === phase.id && read.title === phase.title ? translated : spelt;
}

function writeTask(task: Task, ids: ReadonlySet<string>): string {
  const fields = {
    requires: task.requires.map((dependency) => spellDependency(dependency, ids)).join(", "),
    with: task.with ? spellDependency({ id: task.with, gate: "accepted" }, ids) : "",
    files: spellFiles(task.files),
    level: task.level,
    size: task.size,
    covers: spellNames(task.covers),
    research: spellNames(task.research),
    optional: task.optional ? "yes" : "",
    done: task.done ? "yes" : "",
  };
  const lines = [
    `### ${spellTaskHeading(task)}`,
    ...Object.entries(fields).flatMap(([name, value]) => (value ? `- ${name}: ${value}` : [])),
    ...task.verify.map((command) => `- verify:${spellCommand(command)}`),
  ];
  return paragraphs([lines.join("\n"), spellText(task.spec, { boxes: true })]);
}

/** The number in front keeps a name apart from the others, and from Windows' reserved ones. */
function fileOf({ id, title }: Phase): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const slug = [...words.join("-")].slice(0, LONGEST_SLUG).join("").replace(/-$/, "");
  return `phases/${String(id).padStart(2, "0")}-${slug || "phase"}.md`;
}

function indexLine({ phase, tasks }: WrittenPhase): string {
  const title = toEntities(oneLine(phase.title), /[[\]<`\\]/gu);
  const name = title === `Phase ${phase.id}` ? title : `Phase ${phase.id}: ${title}`;
  const after = phase.requires.length > 0 ? `, after phase ${phase.requires.join(", ")}` : "";
  return `- [${name}](${fileOf(phase)}): ${count(tasks, "task")}${after}`;
}
