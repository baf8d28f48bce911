import type { Decision } from "./gates.ts";
import { keywords } from "./keywords.ts";

interface Index {
  read: number;
  byWord: Map<string, Decision[]>;
}

/** A log only grows, and few runs search theirs, so its index is brought up to date on demand. */
const indexes = new WeakMap<Decision[], Index>();

/** Oldest first, the decisions that may have all these words: in their question, or with none, in their summary. */
export function decisionsAbout(log: Decision[], text: string): Decision[] {
  const index = indexes.get(log) ?? { read: 0, byWord: new Map<string, Decision[]>() };
  indexes.set(log, index);
  const { byWord } = index;
  for (const decision of log.slice(index.read)) {
    for (const word of keywords(decision.question || decision.summary)) {
      if (byWord.has(word)) byWord.get(word)?.push(decision);
      else byWord.set(word, [decision]);
    }
  }
  index.read = log.length;
  const lists = Array.from(keywords(text), (word) => byWord.get(word) ?? []);
  return lists.sort((one, other) => one.length - other.length)[0] ?? [];
}
