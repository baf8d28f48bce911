// What Stepwell's own code writes, in the run's language. The English text is the key to its translation.
import type { GateOption } from "./gates.ts";
import { documents } from "./locales/zh/documents.ts";
import { options } from "./locales/zh/options.ts";
import { page } from "./locales/zh/page.ts";
import { progress } from "./locales/zh/progress.ts";
import { stages } from "./locales/zh/stages.ts";
import { nouns, words } from "./locales/zh/words.ts";
import type { Plan } from "./plan.ts";
import { count, duration, some } from "./text.ts";

export type Language = "en" | "zh";

/** A value of one of the core's own types, such as a role or a severity, where a person reads it. */
export type Word = keyof typeof words;

export interface Translator {
  /** t`Task ${id} failed.` has the key "Task {0} failed.". The values are never translated. */
  (parts: TemplateStringsArray, ...values: (string | number | undefined)[]): string;
  word(word: Word): string;
  count(amount: number, noun: keyof typeof nouns): string;
  duration(ms: number): string;
  /** Names: all of them, or the first few. */
  list(items: readonly string[]): string;
  some(items: readonly string[], most?: number): string;
  /** Remarks, which Chinese parts with another comma than names. */
  clauses(items: readonly string[]): string;
  /** "Label: detail", without the parts that are missing. */
  labelled(parts: readonly (string | undefined)[]): string;
  /** Translates an option's fixed texts, so that options can be constants. */
  option(option: GateOption): GateOption;
}

/** Japanese and Korean use Han characters too, but not without scripts of their own. */
export function languageOf({ title, goal, tasks }: Plan): Language {
  const text = [title, goal, ...tasks.map((task) => task.title)].join("\n");
  // File names and code say nothing of the language, and an English sentence may quote a Chinese word.
  const words = text.replace(/`[^`\n]*`/g, "").match(/(?<![\w./-])[a-z]+(?![\w/-]|\.\w)/gi)?.length ?? 0;
  const han = text.match(/\p{sc=Han}/gu)?.length ?? 0;
  return han > words && !/[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u.test(text) ? "zh" : "en";
}

export function keyOf(parts: readonly string[]): string {
  return parts.reduce((key, part, index) => `${key}{${index - 1}}${part}`);
}

function inEnglish(parts: readonly string[], ...values: unknown[]): string {
  return parts.reduce((text, part, index) => `${text}${values[index - 1]}${part}`);
}

export const ENGLISH: Translator = Object.assign(inEnglish, {
  word: (word) => word,
  count,
  duration,
  list: (items) => items.join(", "),
  some,
  clauses: (items) => items.join(", "),
  labelled: (parts) => parts.filter(Boolean).join(": "),
  option: (option) => option,
} satisfies Pick<Translator, keyof Translator>);

const SENTENCES: Record<string, string> = { ...stages, ...progress, ...documents, ...page };

function inChinese(parts: readonly string[], ...values: unknown[]): string {
  const sentence = SENTENCES[keyOf(parts)];
  return sentence?.replace(/\{(\d+)\}/g, (_, index) => String(values[index])) ?? inEnglish(parts, ...values);
}

function optionInChinese(option: GateOption): GateOption {
  // A numbered option is a model's, and its words are its own.
  if (/^\d+$/.test(option.id)) return option;
  const fixed = (text: string): string => (Object.hasOwn(options, text) && options[text]) || text;
  const { label, detail, risk, effort, when, text } = option;
  return {
    ...option,
    label: fixed(label),
    detail: fixed(detail),
    ...(risk && { risk: fixed(risk) }),
    ...(effort && { effort: fixed(effort) }),
    ...(when && { when: fixed(when) }),
    ...(text && { text: { ...text, prompt: fixed(text.prompt) } }),
  };
}

const CHINESE: Translator = Object.assign(inChinese, {
  word: (word) => words[word],
  count: (amount, noun) => `${amount} ${nouns[noun]}`,
  duration: (ms) => duration(ms, { ms: "毫秒", s: "秒", min: "分钟", h: "小时" }),
  list: (items) => items.join("、"),
  some: (items, most = 5) =>
    items.slice(0, most).join("、") + (items.length > most ? ` 等 ${items.length} 项` : ""),
  clauses: (items) => items.join("，"),
  labelled: (parts) => parts.filter(Boolean).join("："),
  option: optionInChinese,
} satisfies Pick<Translator, keyof Translator>);

export function translator({ language }: { language: Language }): Translator {
  return language === "zh" ? CHINESE : ENGLISH;
}
