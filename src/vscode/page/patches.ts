import { printable } from "../../core/text.ts";
import type { Model, Patch } from "../../webview/protocol.ts";

/** Every text is made printable on its way to the page. */
function cleaned(json: string): unknown {
  // Reviving is slow, and nearly all text needs none. JSON escapes some of what is unprintable, and not the rest.
  if (!/\\[bfru]/.test(json) && printable(json) === json) return JSON.parse(json);
  return JSON.parse(json, (_, value) => (typeof value === "string" ? printable(value) : value));
}

/** Remembers what a page has, so that a long run's update holds only the tasks and steps that changed. */
export class Patcher {
  private readonly sent = new Map<string, string | string[]>();

  /** Undefined if the page has all of it. */
  patch(model: Partial<Model>): Patch | undefined {
    const patch: Patch = { values: {}, lists: {} };
    for (const [key, value] of Object.entries(model)) {
      const before = this.sent.get(key);
      if (Array.isArray(value)) {
        const items = value.map((item) => JSON.stringify(item));
        const changed = items.flatMap((json, index): [number, unknown][] =>
          json === before?.[index] ? [] : [[index, cleaned(json)]],
        );
        if (changed.length > 0 || items.length !== before?.length)
          patch.lists[key] = { length: items.length, changed };
        this.sent.set(key, items);
      } else {
        const json = JSON.stringify(value);
        if (json !== before) patch.values[key] = cleaned(json);
        this.sent.set(key, json);
      }
    }
    return Object.keys({ ...patch.values, ...patch.lists }).length > 0 ? patch : undefined;
  }
}
