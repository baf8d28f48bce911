import { printable } from "../../core/text.ts";
import type { Model, Patch } from "../../webview/protocol.ts";

/** As many of a list's items as are compared and sent in one turn of the extension host. */
const SLICE = 400;

/** Every text is made printable on its way to the page. */
function cleaned(json: string): unknown {
  // Reviving is slow, and nearly all text needs none. JSON escapes some of what is unprintable, and not the rest.
  if (!/\\[bfru]/.test(json) && printable(json) === json) return JSON.parse(json);
  return JSON.parse(json, (_, value) => (typeof value === "string" ? printable(value) : value));
}

/** Remembers what a page has, so that a long run's update holds only the tasks and steps that changed. */
export class Patcher {
  private readonly values = new Map<string, string>();
  private readonly lists = new Map<string, string[]>();

  /** Yields after each small piece of work: a patch, or undefined where the page has that piece already. */
  *patches(model: Partial<Model>): Generator<Patch | undefined> {
    for (const [key, value] of Object.entries(model)) {
      if (Array.isArray(value)) {
        for (let from = 0; from === 0 || from < value.length; from += SLICE)
          yield this.slice(key, value, from);
      } else {
        const json = JSON.stringify(value);
        const known = json === this.values.get(key);
        this.values.set(key, json);
        yield known ? undefined : { key, value: cleaned(json) };
      }
    }
  }

  private slice(key: string, items: unknown[], from: number): Patch | undefined {
    const sent = this.lists.get(key) ?? [];
    const resized = !this.lists.has(key) || sent.length !== items.length;
    this.lists.set(key, sent);
    sent.length = items.length;
    const changed: [number, unknown][] = [];
    for (let index = from; index < Math.min(from + SLICE, items.length); index++) {
      const json = JSON.stringify(items[index]);
      if (json !== sent[index]) changed.push([index, cleaned(json)]);
      sent[index] = json;
    }
    return resized || changed.length > 0 ? { key, length: items.length, changed } : undefined;
  }
}
