// Two ways to say "this is only text": a `verbatim` fence for blocks, and `&#35;` within a line.
import { codeBlock, printable } from "../../core/text.ts";

const OPENER = /^(`{3,})verbatim$/;
const ENTITY = /&#(\d{1,7});/g;

export function toVerbatim(text: string): string {
  return codeBlock(text, "verbatim");
}

export function opensVerbatim(line: string): boolean {
  return OPENER.test(line);
}

/** The text without the fences that `toVerbatim` puts around it. */
export function fromVerbatim(text: string): string {
  if (!text.includes("`verbatim")) return text;
  const kept: string[] = [];
  let fence: string | undefined;
  for (const line of text.split("\n")) {
    if (fence === undefined && opensVerbatim(line)) fence = line.slice(0, -"verbatim".length);
    else if (line === fence) fence = undefined;
    else kept.push(line);
  }
  return kept.join("\n");
}

/** `characters` has the flags `g` and `u`, and matches one character at a time. */
export function toEntities(text: string, characters: RegExp): string {
  return text.replace(characters, (character) => `&#${character.codePointAt(0)};`);
}

export function fromEntities(text: string): string {
  if (!text.includes("&#")) return text;
  return printable(
    text.replace(ENTITY, (whole, code) =>
      Number(code) <= 0x10ffff ? String.fromCodePoint(Number(code)) : whole,
    ),
  );
}
