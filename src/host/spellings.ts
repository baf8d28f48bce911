// The ways in which programs print a value.

/** V8 refuses a pattern with a very long literal. */
const LONGEST_PIECE = 1024;
const SHORTEST_PIECE = 8;
const XML: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export function spellingsOf(value: string): string[] {
  if (value.trim() === "") return [];
  const lines = value
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_PIECE && !line.startsWith("-----"));
  return [
    value,
    ...inJson(value),
    ...inUrl(value),
    value.replace(/[&<>"]/g, (mark) => XML[mark] ?? mark),
    ...inBase64(value),
    ...lines,
  ].flatMap(piecesOf);
}

function inJson(value: string): string[] {
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const byCode = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const once = escaped(value);
  // Then JSON within JSON, and the escapes that PHP, Python and Go add.
  return [
    once,
    escaped(once),
    once.replaceAll("/", "\\/"),
    once.replace(/[^ -~]/g, byCode),
    once.replace(/[&<>]/g, byCode),
  ];
}

function inUrl(value: string): string[] {
  const whole = Buffer.from(value).toString();
  const component = encodeURIComponent(whole);
  return [
    component,
    component.replace(/%../g, (code) => code.toLowerCase()),
    component.replaceAll("%2F", "/"),
    new URLSearchParams({ "": whole }).toString().slice(1),
  ];
}

/** Wherever it stands in the encoded text, as in `user:value`: the characters that its neighbours do not affect. */
function inBase64(value: string): string[] {
  return [0, 1, 2].flatMap((before) => {
    const bytes = Buffer.from(" ".repeat(before) + value);
    const [from, to] = [Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    if (to - from < SHORTEST_PIECE) return [];
    return [bytes.toString("base64").slice(from, to), bytes.toString("base64url").slice(from, to)];
  });
}

/** The last piece takes the remainder, so that none is short enough to occur by chance. */
function piecesOf(text: string): string[] {
  const count = Math.max(1, Math.floor(text.length / LONGEST_PIECE));
  return Array.from({ length: count }, (_, at) =>
    text.slice(at * LONGEST_PIECE, at === count - 1 ? undefined : (at + 1) * LONGEST_PIECE),
  );
}
