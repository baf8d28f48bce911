import { codeBlock, codeSpan, oneLine, printable } from "../text.ts";

/** Text from a plan or an agent as one line of Markdown that shows that text: its code spans, but no other markup, link, mention or HTML. */
export function plain(text: string, length = 600): string {
  const parts = oneLine(text, length).split(/(?<!`)`([^`]+)`(?!`)/);
  return parts.map((part, index) => (index % 2 === 1 ? `\`${part}\`` : escaped(part))).join("");
}

function escaped(text: string): string {
  return text
    .replace(/[\\`*_[\]<>|~&#!$]/g, "\\$&")
    .replace(/^(\d+)([.)])(?= )|^([-+=])/, "$1\\$2$3")
    .replace(/(?<=^|\W)@(?=\w)|:(?=\/\/)|(?<=\bwww)\./g, "$&\u2060");
}

export function code(text: string): string {
  return codeSpan(oneLine(text, 400));
}

export function block(text: string): string {
  return codeBlock(printable(text).trim());
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  // A bar ends the cell even inside a code span.
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replace(/\\?\|/g, "\\|")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

/** Leaves out a section with nothing in it. */
export function section(heading: string, ...parts: string[]): string {
  const body = parts.filter(Boolean).join("\n\n");
  return body && `${heading}\n\n${body}`;
}

export function document(...parts: string[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** An agent's own Markdown. It keeps its headings, lists and code, and can hold no HTML, link or image. */
export function prose(text: string): string {
  const disarm = (part: string): string => part.replace(/[<[\]\\]/g, "\\$&");
  // Only a fence that is plainly one is left alone: any other backtick could hide markup from this and not from a renderer.
  const parts = printable(text).split(/^(```\w*\n(?:(?!```)[\s\S])*\n```)$/m);
  return parts
    .map((part, index) =>
      index % 2 === 1 ? `\n${part}\n` : disarm(part).replace(/^(\s*)(```|~~~)/gm, "$1\\$2"),
    )
    .join("")
    .trim();
}
