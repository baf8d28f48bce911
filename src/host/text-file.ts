import { readFile, stat } from "node:fs/promises";
import { messageOf, UserError } from "../core/errors.ts";

/** Reads a file that a person wrote. Whatever stands in the way is a `UserError` that names the file. */
export async function readTextFile(path: string, mostBytes: number): Promise<string> {
  const cannotRead = (error: unknown): never => {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}. Check the path and its permissions.`);
  };
  const stats = await stat(path).catch(cannotRead);
  if (!stats.isFile()) throw new UserError(`${path} is not a regular file. Save the text in one.`);
  if (stats.size > mostBytes) {
    throw new UserError(
      `${path} is larger than ${mostBytes / 2 ** 20} MiB, which is the limit. Split or shorten it.`,
    );
  }
  const bytes = await readFile(path).catch(cannotRead);
  const notText = new UserError(
    `${path} is not UTF-8 text: it is binary, or in another encoding such as UTF-16. Save it as UTF-8.`,
  );
  if (bytes.includes(0)) throw notText;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw notText;
  }
}
