import type { Model, Patch } from "./protocol.ts";

/** What the patch does not name keeps its identity, which is how the page knows not to lay it out again. */
export function patched(model: Model | undefined, patch: Patch): Model {
  if ("value" in patch) return { ...model, [patch.key]: patch.value } as Model;
  const items = ((model?.[patch.key as keyof Model] ?? []) as unknown[]).slice(0, patch.length);
  for (const [index, item] of patch.changed) items[index] = item;
  return { ...model, [patch.key]: items } as Model;
}
