import { isObject, type JsonObject, member, parseObject, sameJson, setJson } from "./json-text.ts";

type Order = (a: string, b: string) => number;

/** npm sorts dependencies as English; other tools sort by character code. */
const ORDERS: Order[] = [(a, b) => a.localeCompare(b, "en"), (a, b) => (a < b ? -1 : 1)];

/**
 * Merges two edits of a JSON object key by key, as edits to the text of `ours`. Undefined if both sides
 * changed one value differently, or if a side is not a JSON object. An array is one value.
 */
export function mergeJson(base: string, ours: string, theirs: string): string | undefined {
  const [original, left, right] = [base.trim() || "{}", ours, theirs].map(parseObject);
  return original && left && right ? mergeInto(ours, [], original, left, right) : undefined;
}

function mergeInto(
  text: string,
  path: string[],
  base: unknown,
  ours: JsonObject,
  theirs: JsonObject,
): string | undefined {
  let merged: string | undefined = text;
  for (const key of Object.keys({ ...theirs, ...ours })) {
    const [original, left, right] = [base, ours, theirs].map((side) => member(side, key));
    if (sameJson(original, right) || sameJson(left, right)) continue;
    if (isObject(left) && isObject(right) && (original === undefined || isObject(original))) {
      merged = mergeInto(merged, [...path, key], original, left, right);
    } else if (sameJson(original, left)) {
      merged = setJson(merged, [...path, key], right, (keys) => placeOf(key, keys, Object.keys(theirs)));
    } else {
      return undefined;
    }
    if (merged === undefined) return undefined;
  }
  return merged;
}

/** In order if both sides are in order, and otherwise after the key that it follows on their side. */
function placeOf(key: string, ours: string[], theirs: string[]): number {
  const order = ORDERS.find((compare) => isSorted(ours, compare) && isSorted(theirs, compare));
  if (order) return ours.filter((other) => order(other, key) < 0).length;
  const previous = theirs.slice(0, theirs.indexOf(key)).findLast((other) => ours.includes(other));
  return previous === undefined ? 0 : ours.indexOf(previous) + 1;
}

function isSorted(keys: string[], order: Order): boolean {
  return keys.every((key, at) => at === 0 || order(keys[at - 1] ?? "", key) <= 0);
}
