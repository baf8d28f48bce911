// Documents that Stepwell writes for the roles that may not write files.
import type { Research } from "../intake.ts";
import type { ResultOf } from "../results.ts";
import { declaredFiles, type Unit } from "../state.ts";
import { shortCommit } from "../text.ts";
import { block, bullets, code, document, plain, prose, section } from "./markdown.ts";

export function reviewDocument(
  title: string,
  { findings, summary, drift, testChangesJustified }: ResultOf<"reviewer">,
): string {
  const lines = findings.map(({ severity, task, file, line, message }) =>
    [
      `**${severity}**`,
      task && plain(task),
      file && code(line ? `${file}:${line}` : file),
      plain(message, 5000),
    ]
      .filter(Boolean)
      .join(" "),
  );
  return document(
    `# ${plain(title)}`,
    plain(summary, 5000),
    section("## Findings", bullets(lines) || "None."),
    section("## Drift", plain(drift ?? "", 5000)),
    section("## Why the test changes are justified", plain(testChangesJustified ?? "", 5000)),
  );
}

export function adviceDocument(question: string, advice: ResultOf<"advisor">): string {
  const yes = (flag: boolean): string => (flag ? "yes" : "no");
  return document(
    `# Advice: ${plain(question)}`,
    `Confidence: ${advice.confidence}`,
    advice.summary
      .split("\n", 5)
      .map((line) => plain(line))
      .join("\n"),
    section(
      "## Signals",
      bullets([
        `Evidence complete: ${yes(advice.signals.evidenceComplete)}`,
        `Rules clear: ${yes(advice.signals.rulesClear)}`,
        `Business knowledge needed: ${yes(advice.signals.businessKnowledgeNeeded)}`,
      ]),
    ),
    section(
      "## Options",
      bullets(advice.options.map(({ id, analysis }) => `${code(id)}: ${plain(analysis, 2000)}`)),
    ),
    section("## Recommendation", advice.recommended ? code(advice.recommended) : ""),
    section("## When to escalate", plain(advice.escalateWhen, 2000)),
  );
}

function degradedDocument(title: string, units: Unit[], body: (unit: Unit) => string[]): string {
  return document(`# ${title}`, ...units.map((unit) => section(`## Task ${plain(unit.id)}`, ...body(unit))));
}

export function degradedEvidence(units: Unit[]): string {
  return degradedDocument("Why degraded mode", units, (unit) => [
    plain(unit.degradedReason ?? "The user asked for it."),
    ...unit.failures.map(
      ({ class: name, summary, output }) =>
        `Class ${name}: ${plain(summary)}${output && `\n\n${block(output)}`}`,
    ),
  ]);
}

export function degradedBatch(units: Unit[]): string {
  return degradedDocument("What degraded mode is to change", units, (unit) => [
    bullets(unit.tasks.map((task) => `${plain(task.id)} ${plain(task.title)}`)),
    `Files: ${declaredFiles(unit).map(code).join(", ") || "the plan names none"}`,
  ]);
}

export function degradedReview(units: Unit[]): string {
  return degradedDocument("How degraded mode ended", units, (unit) => [
    unit.need === "accepted"
      ? `Accepted, as ${unit.commits.map(shortCommit).join(", ")}.`
      : `Not accepted. ${plain(unit.failures.at(-1)?.summary ?? "")}`,
    `Review: ${unit.reviewed ? "passed" : "not passed"}.`,
    bullets(
      [...unit.openFindings, ...unit.findings].map(
        ({ severity, message }) => `${severity}: ${plain(message)}`,
      ),
    ),
  ]);
}

export const RESEARCH_DOCUMENTS = ["SUMMARY", "STACK", "ARCHITECTURE", "PITFALLS"] as const;

export function researchDocuments(research: Research): Record<(typeof RESEARCH_DOCUMENTS)[number], string> {
  return {
    SUMMARY: document(
      "# Research",
      `Expires on ${new Date(research.expiresAt).toISOString().slice(0, 10)}.`,
      prose(research.summary),
      section("## Recommendation", prose(research.recommendation)),
      section(
        "## Decisions",
        bullets(research.decisions.map(({ id, summary }) => `${code(id)}: ${plain(summary, 5000)}`)),
      ),
      section("## Sources", bullets(research.sources.map(code))),
    ),
    STACK: document("# Stack", prose(research.stack)),
    ARCHITECTURE: document("# Architecture", prose(research.architecture)),
    PITFALLS: document("# Pitfalls", bullets(research.pitfalls.map((pitfall) => plain(pitfall, 5000)))),
  };
}
