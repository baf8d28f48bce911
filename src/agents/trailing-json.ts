/** The JSON object that ends a text, compact or pretty-printed, bare or in a Markdown fence. */
export function trailingJson(output: string): { text: string; value: object } | undefined {
  let text = output.trimEnd();
  while (text.endsWith("`")) text = text.slice(0, -1);
  text = text.trimEnd();
  if (!text.endsWith("}")) return undefined;
  try {
    text = text.slice(openingBrace(text));
    return { text, value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

/** Walks back from the last brace, since what comes before the object is prose with any quotes and braces. */
function openingBrace(text: string): number {
  let depth = 0;
  let inString = false;
  for (let at = text.length - 1; at >= 0; at--) {
    const character = text[at];
    if (character === '"' && !isEscaped(text, at)) inString = !inString;
    else if (inString) continue;
    else if (character === "}") depth++;
    else if (character === "{" && --depth === 0) return at;
  }
  return text.length;
}

function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - 1 - backslashes] === "\\") backslashes++;
  return backslashes % 2 === 1;
}
