import { isImported, type Plan } from "../core/plan.ts";

/** What a plan says, record by record, without how it was typed or where each part stands. */
export function* meaningOf(plan: Plan): Generator<string> {
  yield JSON.stringify([plan.format, words(plan.title), words(plan.goal)]);
  for (const { id, priority, text } of plan.requirements) yield JSON.stringify([id, priority, words(text)]);
  for (const { id, title, text, requires } of plan.phases) {
    yield JSON.stringify([id, words(title), words(text), requires.toSorted()]);
  }
  for (const task of plan.tasks) {
    yield JSON.stringify([
      task.id,
      task.phase,
      // Wrapping an imported item moves words from its title to its spec, and changes the guess at its files.
      words(`${task.title}\n${task.spec}`),
      isImported(plan) ? [] : [task.size, task.files.toSorted()],
      task.level,
      task.requires.map(({ id, gate }) => `${id} ${gate}`).sort(),
      task.covers.toSorted(),
      task.research.toSorted(),
      task.verify,
      task.with,
      task.optional,
      task.done,
    ]);
  }
}

function words(text: string): string {
  return (
    text
      .normalize()
      .replace(/^[^\S\n]*(?:[-*+•]|\d{1,9}[.)]|#{1,6})\s/gm, " ")
      .replaceAll("[X]", "[x]")
      .replace(/\s+/g, " ")
      // Chinese and Japanese wrap between any two characters.
      .replace(/ (?=[\u2e80-\u9fff\uff00-\uffef])|(?<=[\u2e80-\u9fff\uff00-\uffef]) /g, "")
      .trim()
  );
}
