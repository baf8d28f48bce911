import { addDetails, boxesOf, hasBoxWithId, hasHeading } from "./imported/details.ts";
import type { Importer } from "./imported/draft.ts";
import { outline } from "./imported/outline.ts";
import type { Document } from "./markdown.ts";

export const openspec: Importer<readonly Document[]> = {
  name: "openspec",
  recognises(documents, { path = "", beside }) {
    if (/(?:^|\/)openspec\//.test(path) || beside?.has("proposal.md")) return boxesOf(documents).length > 0;
    return hasHeading(documents, /^\d+\. /) && hasBoxWithId(documents, /^\d+\.\d/);
  },
  draft(documents, options) {
    const draft = addDetails(outline(documents, options, {}));
    // The file often has no title of its own, and the change is named by its folder.
    if (/^(?:implementation )?tasks$/i.test(draft.title)) draft.title = options.name;
    return draft;
  },
};
