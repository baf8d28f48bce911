import { checklist } from "./checklist.ts";
import { gsd } from "./gsd.ts";
import type { Importer } from "./imported/draft.ts";
import type { Json } from "./imported/json.ts";
import { kiro } from "./kiro.ts";
import type { Document } from "./markdown.ts";
import { openspec } from "./openspec.ts";
import { ralph, ralphChecklist } from "./ralph.ts";
import { speckit } from "./speckit.ts";
import { taskmaster } from "./taskmaster.ts";

// In each list, the first to recognise a plan reads it.
export const JSON_IMPORTERS: readonly Importer<Json>[] = [gsd, ralph, taskmaster];
export const MARKDOWN_IMPORTERS: readonly Importer<readonly Document[]>[] = [
  speckit,
  kiro,
  openspec,
  ralphChecklist,
  checklist,
];

export function isJson(path: string | undefined, text: string): boolean {
  return /\.json$/i.test(path ?? "") || /^\s*(?:\[\s*)?\{\s*"/.test(text);
}
