// Text measured in terminal columns. string-width and wrap-ansi take 25 ms to load, which `status` cannot spare.
import { eastAsianWidth } from "get-east-asian-width";

const ASCII = /^[ -~]*$/;
const NO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/u;
const EMOJI_STYLE = "\ufe0f";

function columnsOf(character: string): number {
  if (character === EMOJI_STYLE) return 1;
  return NO_WIDTH.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);
}

/** Of text without colour. A joined emoji counts as its parts, which errs on the side of fitting. */
export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : [...text].reduce((sum, each) => sum + columnsOf(each), 0);
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), 0);
}

export function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(width - widthOf(text), 0));
}

export function fitted(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let [kept, used] = ["", 0];
  for (const character of text) {
    used += columnsOf(character);
    if (used >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

/** Chinese and Japanese break between any two characters, but never before punctuation. */
const UNBREAKABLE = /\s*(?:[\u3040-\u9fff]|[^\s\u3040-\u9fff]+)[\u3001-\u303f\uff01-\uff1f”]*/gu;

/** A word that is wider than a line stays whole, because a path cut in two cannot be copied. */
export function wrapped(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const indent = /^ *(?:[-*] )?/.exec(text)?.[0].replace(/\S/, " ") ?? "";
  const lines: string[] = [];
  let line = "";
  for (const word of text.match(UNBREAKABLE) ?? []) {
    if (line && widthOf(line + word) > width) {
      lines.push(line);
      line = indent + word.trimStart();
    } else line += word;
  }
  return [...lines, line];
}
