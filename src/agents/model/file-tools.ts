import fs from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { clip } from "../../core/text.ts";
import { type Tool, tool } from "./tool.ts";
import { roomFor, type Workplace } from "./workplace.ts";

const LARGEST_FILE = 16 * 2 ** 20;
const file = z.string().min(1).describe("From the project's root.");

function locate(name: string, { dispatch }: Workplace): string {
  return path.resolve(dispatch.folder, name);
}

async function readBytes(name: string, workplace: Workplace): Promise<Buffer> {
  const stats = await fs.stat(locate(name, workplace));
  // Reading a pipe would wait for ever.
  if (!stats.isFile()) throw new Error(`${name} is not a file.`);
  if (stats.size > LARGEST_FILE) throw new Error(`${name} is too large. Search it instead.`);
  const bytes = await fs.readFile(locate(name, workplace));
  if (bytes.includes(0)) throw new Error(`${name} is not text.`);
  return bytes;
}

function hasOnlyCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}

const read = tool({
  name: "read_file",
  description: "Returns the text of a file, or as many of its lines as fit.",
  input: z.object({
    path: file,
    from: z.int().min(1).optional().describe("The first line, counted from 1."),
    to: z.int().min(1).optional().describe("The last line."),
  }),
  title: (input) => `Read ${input.path}`,
  action: (input) => ({ kind: "read", paths: [input.path] }),
  async run({ path: name, from = 1, to }, workplace) {
    const lines = (await readBytes(name, workplace)).toString().split(/(?<=\n)/);
    if (from > lines.length) return `${name} has ${lines.length} lines.`;
    const room = roomFor(workplace);
    let text = "";
    let last = from - 1;
    for (const line of lines.slice(from - 1, to)) {
      if (text && text.length + line.length > room) break;
      text += clip(line, room);
      last++;
    }
    return last < lines.length ? `${text}\n[Lines ${from} to ${last} of ${lines.length}.]` : text;
  },
});

const list = tool({
  name: "list_folder",
  description: "Lists what is in a folder. The names of folders end with a slash.",
  input: z.object({ path: z.string().default(".") }),
  title: (input) => `List ${input.path}`,
  action: (input) => ({ kind: "read", paths: [input.path] }),
  async run(input, workplace) {
    const entries = await fs.readdir(locate(input.path, workplace), { withFileTypes: true });
    const names = entries
      .filter(({ name }) => name !== ".git")
      .map((each) => each.name + (each.isDirectory() ? "/" : ""));
    return clip(names.sort().join("\n"), roomFor(workplace));
  },
});

const write = tool({
  name: "write_file",
  description: "Creates a file, with its folders, or replaces all of its text.",
  input: z.object({ path: file, text: z.string() }),
  writes: true,
  title: (input) => `Write ${input.path}`,
  action: (input) => ({ kind: "edit", paths: [input.path] }),
  async run(input, workplace) {
    const target = locate(input.path, workplace);
    const existing = await fs.stat(target).catch(() => undefined);
    if (existing && !existing.isFile()) throw new Error(`${input.path} is not a file.`);
    await fs.mkdir(path.dirname(target), { recursive: true });
    // Otherwise every line of the file would show as changed.
    const before = await readBytes(input.path, workplace).then(String, () => "");
    await fs.writeFile(target, hasOnlyCrlf(before) ? withCrlf(input.text) : input.text);
    return "Written.";
  },
});

const edit = tool({
  name: "edit_file",
  description: "Replaces a piece of a file's text.",
  input: z.object({
    path: file,
    old: z.string().min(1).describe("Exactly as it is in the file, and long enough to occur only once."),
    new: z.string(),
    all: z.boolean().optional().describe("Replace it wherever it occurs."),
  }),
  writes: true,
  title: (input) => `Edit ${input.path}`,
  action: (input) => ({ kind: "edit", paths: [input.path] }),
  async run(input, workplace) {
    const bytes = await readBytes(input.path, workplace);
    const text = bytes.toString();
    if (!Buffer.from(text).equals(bytes))
      throw new Error(`${input.path} is not UTF-8, and an edit would garble it.`);
    // Models write "\n" whatever the file has.
    const crlf = hasOnlyCrlf(text) || !text.includes(input.old);
    const asInFile = (piece: string): string => (crlf ? withCrlf(piece) : piece);
    const old = asInFile(input.old);
    const pieces = text.split(old);
    if (pieces.length === 1) throw new Error(`That text is not in ${input.path}. Read the file again.`);
    // Splitting misses a second match that overlaps the first.
    if (text.indexOf(old) !== text.lastIndexOf(old) && !input.all) {
      throw new Error(
        `That text occurs ${Math.max(2, pieces.length - 1)} times. Give more of it, or set "all".`,
      );
    }
    await fs.writeFile(locate(input.path, workplace), pieces.join(asInFile(input.new)));
    return "Edited.";
  },
});

const remove = tool({
  name: "delete_file",
  description: "Deletes one file.",
  input: z.object({ path: file }),
  writes: true,
  title: (input) => `Delete ${input.path}`,
  action: (input) => ({ kind: "edit", paths: [input.path] }),
  async run(input, workplace) {
    await fs.unlink(locate(input.path, workplace));
    return "Deleted.";
  },
});

export const FILE_TOOLS: Tool[] = [read, list, write, edit, remove];
