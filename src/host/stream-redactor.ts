import { LONGEST_KEY, openBase64At, openKeyAt, type Redact } from "./secrets.ts";

const LONGEST_LINE = 64 * 1024;

/** Redacts text that arrives in pieces, by holding back whatever may be the first part of a secret. */
export class StreamRedactor {
  readonly #redact: Redact;
  #pending = "";

  constructor(redact: Redact) {
    this.#redact = redact;
  }

  /** Takes a piece, and returns the redacted text that no later piece can change. */
  push(text: string): string {
    this.#pending += text;
    if (!text.includes("\n") && this.#pending.length <= LONGEST_LINE) return "";
    const cut = this.#safeCut();
    const ready = this.#pending.slice(0, cut);
    this.#pending = this.#pending.slice(cut);
    return this.#redact(ready);
  }

  held(): string {
    return this.#redact(this.#pending);
  }

  end(): string {
    const rest = this.held();
    this.#pending = "";
    return rest;
  }

  #safeCut(): number {
    const text = this.#pending;
    const wholeLines = text.lastIndexOf("\n") + 1;
    if (text.length - wholeLines > LONGEST_LINE) return this.#cutInLongLine();
    const lines = text.slice(0, wholeLines);
    const key = openKeyAt(lines);
    return key >= 0 && wholeLines - key < LONGEST_KEY ? text.lastIndexOf("\n", key) + 1 : openBase64At(lines);
  }

  /** A place far from the end at which cutting splits neither a secret nor a character. */
  #cutInLongLine(): number {
    const text = this.#pending;
    const whole = this.#redact(text);
    for (let cut = text.length - LONGEST_KEY; cut > text.length - LONGEST_LINE; cut -= 1021) {
      if (/[\udc00-\udfff]/.test(text.charAt(cut))) continue;
      if (this.#redact(text.slice(0, cut)) + this.#redact(text.slice(cut)) === whole) return cut;
    }
    return text.length;
  }
}
