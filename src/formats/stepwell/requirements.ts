import type { Requirement } from "../../core/plan.ts";
import { flatten, nest } from "../lists.ts";
import { type Document, type Line, placeOf, textOf } from "../markdown.ts";
import { fromEntities, fromVerbatim } from "./literal.ts";

const PRIORITY = "must|should|could|必须|应该|可以";
const LABEL = new RegExp(
  `^[*_\`]{0,2}([a-z]{0,8}-?\\d[\\w.-]{0,20}?)?[*_\`]{0,2}\\s{0,3}(?:[(（[]\\s?(${PRIORITY})(?:[ -]have)?\\s?[)）\\]])?[*_]{0,2}(\\s{0,3}[:：]|\\s[-–—]\\s|\\.?\\s)[*_]{0,2}`,
  "i",
);
/** The form for an id of any shape. */
const QUOTED = /^`([^`]+)` \((must|should|could)\)(:)/;

/** Each item of the list is a requirement. One with no id has an empty id here. */
export function readRequirements(
  document: Document,
  lines: readonly Line[],
): { found: Requirement[]; text: string } {
  const found: Requirement[] = [];
  const rest: Line[] = [];
  for (const { line, children } of nest(document, lines)) {
    const [start = "", id = "", priority = "", stop = ""] =
      QUOTED.exec(line.text) ?? LABEL.exec(line.text) ?? [];
    const labelled =
      priority !== "" || (id !== "" && (stop.trim() !== "" || /^(?:R|[A-Z]*R-|REQ-?)\d/i.test(id)));
    if (line.kind !== "item" && !(line.kind === "text" && labelled)) {
      rest.push(line);
      continue;
    }
    found.push({
      id: labelled ? fromEntities(id) : "",
      priority: /should|应该/i.test(priority) ? "should" : /could|可以/i.test(priority) ? "could" : "must",
      text: `${line.text.slice(labelled ? start.length : 0)}\n${fromVerbatim(textOf(flatten(children)))}`.trim(),
      ...placeOf(document, line),
    });
  }
  return { found, text: textOf(rest) };
}
