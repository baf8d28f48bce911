// Turns the small, well-formed HTML that mammoth writes into Markdown for an agent to read.
import { XMLParser } from "fast-xml-parser";

interface Element {
  tag: string;
  text: string;
  attributes: Record<string, string>;
  children: Element[];
}

type Parsed = Record<string, unknown>;

const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
const BLOCK = /^(?:p|h\d|ul|ol|table)$/;
/** Word's own limit on a table's columns. */
const WIDEST_TABLE = 63;

export function htmlToMarkdown(html: string): string {
  const parser = new XMLParser({
    preserveOrder: true,
    ignoreAttributes: false,
    attributeNamePrefix: "",
    trimValues: false,
    parseTagValue: false,
    processEntities: false,
  });
  return blocks(parser.parse(`<body>${html}</body>`).map(toElement)[0].children).join("\n\n");
}

function decode(text: string): string {
  return text.replace(/&(?:lt|gt|quot|amp);/g, (entity) => ENTITIES[entity] ?? entity);
}

function toElement({ ":@": attributes = {}, ...node }: Parsed): Element {
  const [tag = "", content] = Object.entries(node)[0] ?? [];
  return {
    tag,
    text: typeof content === "string" ? decode(content) : "",
    attributes: attributes as Element["attributes"],
    children: Array.isArray(content) ? content.map(toElement) : [],
  };
}

function blocks(elements: readonly Element[]): string[] {
  const found = [""];
  for (const element of elements) {
    if (BLOCK.test(element.tag)) found.push(block(element), "");
    else found[found.length - 1] += inline(element);
  }
  return found.map((text) => text.trim()).filter(Boolean);
}

function block(element: Element): string {
  const { tag, children } = element;
  if (tag === "table") return table(element);
  if (tag === "ul" || tag === "ol")
    return children.map((item, index) => listItem(tag === "ol" ? `${index + 1}. ` : "- ", item)).join("\n");
  const text = inline(element).trim();
  return tag === "p" || !text ? text : `${"#".repeat(Number(tag[1]))} ${text.replaceAll("\n", " ")}`;
}

function listItem(bullet: string, { children }: Element): string {
  return (
    bullet +
    blocks(children)
      .join("\n")
      .replaceAll("\n", `\n${" ".repeat(bullet.length)}`)
  );
}

function inline({ tag, text, attributes, children }: Element): string {
  const inner = text + children.map(inline).join("");
  if (tag === "br") return "\n";
  if (tag === "img") return `[picture${attributes.alt ? `: ${decode(attributes.alt)}` : ""}]`;
  if (tag === "input") return attributes.checked ? "[x] " : "[ ] ";
  // A requirement that is struck out must not read as one that stands.
  if (tag === "s") return `~~${inner}~~`;
  const address = decode(attributes.href ?? "#");
  return address.startsWith("#") || address === inner ? inner : `[${inner}](${address})`;
}

function table({ children }: Element): string {
  const rows = children.flatMap((child) => (child.tag === "tr" ? child : child.children));
  const grid: string[][] = rows.map(() => []);
  rows.forEach((row, top) => {
    for (const { attributes, children: content } of row.children) {
      const own = grid[top] as string[];
      let left = 0;
      while (own[left] !== undefined) left++;
      const text = blocks(content).join("\n").replaceAll("|", "\\|").replaceAll("\n", "<br>");
      const right = left + Math.min(Number(attributes.colspan ?? 1), WIDEST_TABLE);
      // A merged cell keeps its columns, so that each value stays under its heading.
      grid.slice(top, top + Number(attributes.rowspan ?? 1)).forEach((cells, down) => {
        for (let column = left; column < right; column++)
          cells[column] = column > left ? "" : down > 0 ? "(as above)" : text;
      });
    }
  });
  if (!grid.some((cells) => cells.some(Boolean))) return "";
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const [head = [], ...body] = grid;
  return [head, head.map(() => "---"), ...body].map(line).join("\n");
}
