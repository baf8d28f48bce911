import { createScanner } from "jsonc-parser";

export const JSON_LIMITS = {
  /** Far below what would exhaust the stack of the code that walks a value. */
  nesting: 200,
  /** Keys, values and brackets. A parser's tree takes about a hundred bytes for each. */
  values: 3_000_000,
} as const;

/** The limit that a text is past, if any, found without building anything. Reads after the file's name. */
export function jsonExcess(text: string): string | undefined {
  const scanner = createScanner(text, true);
  let [depth, values] = [0, 0];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const first = text.charAt(scanner.getTokenOffset());
    if ("]}".includes(first)) depth = Math.max(0, depth - 1);
    else if ("[{".includes(first) && ++depth > JSON_LIMITS.nesting)
      return `is nested too deeply: the limit is ${JSON_LIMITS.nesting} levels`;
    else if (!",:".includes(first) && ++values > JSON_LIMITS.values)
      return `has more than ${JSON_LIMITS.values.toLocaleString("en")} keys and values, which is the limit`;
  }
  return undefined;
}
