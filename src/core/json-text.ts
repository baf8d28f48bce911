import { applyEdits, type FormattingOptions, modify } from "jsonc-parser";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined unless the text is a JSON object. */
export function parseObject(text: string | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text?.replace(/^\ufeff/, "") ?? "");
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** An object's own value for a key, so that a package named "constructor" is like any other. */
export function member(object: unknown, key: string): unknown {
  return isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Equal as data, whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => sameJson(member(a, key), member(b, key)));
}

/** Sets one value, or removes it if undefined, in the text's own style. `place` says where a new key goes. */
export function setJson(
  text: string,
  path: string[],
  value: unknown,
  place?: (keys: string[]) => number,
): string {
  return applyEdits(
    text,
    modify(text, path, value, { formattingOptions: styleOf(text), getInsertionIndex: place }),
  );
}

function styleOf(text: string): FormattingOptions | undefined {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0];
  if (indent === undefined) return undefined;
  const insertSpaces = !indent.includes("\t");
  return {
    insertSpaces,
    tabSize: insertSpaces ? indent.length : 4,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
}
