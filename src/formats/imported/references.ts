// Dependencies as people write them in Markdown.
import type { Draft, Item, Reference } from "./draft.ts";

const NAMED = String.raw`(?:T|US-|TASK-)\d{1,6}(?:\.\d{1,4})?[a-z]?`;
const ANY = String.raw`(?:${NAMED}|\d{1,6}(?:\.\d{1,4}){0,4}[a-z]?)`;
const span = (id: string): string =>
  String.raw`(?<![\w.-])(${id})(?:\s?(?:[-–~]|\.\.|through|to)\s?(${id}))?(?!\w|\.\d)`;
const list = (id: string): string =>
  String.raw`${span(id)}(?:(?:\s?[,+&/、]\s?(?:and )?| and )${span(id)}){0,200}`;

const ANY_SPAN = new RegExp(span(ANY), "gi");
const NAMED_SPAN = new RegExp(span(NAMED), "g");
const FIELD =
  /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])\s)?[*_]{0,2}(?:dependenc(?:y|ies)|depends(?: on)?|deps|blocked by|requires|prerequisites?|依赖|依賴)[*_]{0,2} ?[:：](.*)/gim;
const FILLER =
  /\([^()]*\)|（[^（）]*）|\b(?:tasks?|and|complete[d]?|done|none|nothing|n\/a)\b|任务|无|無|[\s\p{P}\p{S}]/giu;
// A bare number is a task only after words that leave no doubt: "requires 3.11" is a version.
const INLINE = new RegExp(
  String.raw`\b(?:(?:depends on|blocked by|deps?:|depends:):? (?:tasks? )?#?${list(ANY)}(?! [a-z])|(?:depends on|blocked by|after|requires|needs) (?:tasks? ${list(ANY)}|${list(NAMED)}))`,
  "gi",
);
const RULE = /\b(blocks?|before|depends? on|requires?|after)\b|→|->/i;

function spansIn(text: string, pattern: RegExp): Reference[] {
  return [...text.matchAll(pattern)].map(([, id = "", last]) => ({ id, last }));
}

/** A field that holds only ids is the whole truth. A remark in the title adds to the order of the file. */
export function declaredIn(title: string, text: string): Pick<Item, "after" | "exact"> {
  const after = (title.match(INLINE) ?? []).flatMap((phrase) => spansIn(phrase, ANY_SPAN));
  let exact = false;
  for (const [, written = ""] of text ? text.matchAll(FIELD) : []) {
    const value = written.slice(0, 2000);
    const plain = /[^\s*_]/.test(value) && !value.replace(ANY_SPAN, "").replace(FILLER, "");
    exact ||= plain;
    after.push(...spansIn(value.replace(/\([^()]*\)/g, ""), plain ? ANY_SPAN : NAMED_SPAN));
  }
  return { after, exact };
}

/** Sentences such as "T008 blocks T009, T015" and "T015 requires T006-T009". */
export function rulesIn(lines: readonly string[]): Draft["rules"] {
  return lines
    .filter((line) => line.length < 500)
    .flatMap((line) => line.split(/[.;] /))
    .flatMap((sentence) => {
      const word = RULE.exec(sentence);
      if (!word) return [];
      const left = spansIn(sentence.slice(0, word.index), NAMED_SPAN);
      const right = spansIn(sentence.slice(word.index), NAMED_SPAN);
      return /^(?:dep|req|aft)/i.test(word[0]) ? { first: right, next: left } : { first: left, next: right };
    })
    .filter(({ first, next }) => first.length > 0 && next.length > 0);
}
