import type { Model, Patch } from "./protocol.ts";

/** What the patch does not name keeps its identity, which is how the page knows not to lay it out again. */
export function patched(model: Model | undefined, { values, lists }: Patch): Model {
  const next: Record<string, unknown> = { ...model, ...values };
  for (const [key, { length, changed }] of Object.entries(lists)) {
    const items = ((next[key] ?? []) as unknown[]).slice(0, length);
    for (const [index, item] of changed) items[index] = item;
    next[key] = items;
  }
  return next as unknown as Model;
}
