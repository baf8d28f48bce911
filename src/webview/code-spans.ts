export interface Piece {
  kind: "text" | "span" | "block";
  text: string;
}

/** A block that is never closed runs to the end, as in Markdown. */
const BLOCK = /\n{0,2}^ *(?<fence>`{3,})[^`\n]*\n(?<block>[\s\S]*?)(?:\n?^ *\k<fence>`* *$\n*|(?![\s\S]))/;
const SPAN = /(?<![`\\])(?<ticks>`+)(?!`)(?<span>.+?)(?<!`)\k<ticks>(?!`)/;
const CODE = new RegExp(`${BLOCK.source}|${SPAN.source}`, "gm");

/** Markdown's code, set apart from the rest. No other markup is read. */
export function splitAtCode(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: whole, index, groups: { block, span = "" } = {} } of text.matchAll(CODE)) {
    pieces.push(
      { kind: "text", text: text.slice(from, index) },
      block === undefined
        ? { kind: "span", text: span.replace(/^ (.+) $/, "$1") }
        : { kind: "block", text: block },
    );
    from = index + whole.length;
  }
  pieces.push({ kind: "text", text: text.slice(from) });
  return pieces.filter((piece) => piece.text || piece.kind === "block");
}
