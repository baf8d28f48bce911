// Copies of the project's convention files and a plan's documents, which agents are pointed to.
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { leadsInside } from "../host/links.ts";
import type { Redact } from "../host/secrets.ts";

export const LARGEST_CONVENTION_FILE = 2 ** 20;

/** A link that a repository ships could lead to any file of the user's, which no agent should be handed. */
export async function sortConventions(
  root: string,
  names: string[],
): Promise<{ files: string[]; risks: string[] }> {
  const files: string[] = [];
  const risks: string[] = [];
  for (const name of names) {
    const obstacle = await obstacleTo(root, join(root, name));
    if (obstacle) risks.push(`Agents are not pointed to ${name}, because it ${obstacle}.`);
    else files.push(join(root, name));
  }
  return { files, risks };
}

async function obstacleTo(root: string, path: string): Promise<string | undefined> {
  if (!leadsInside(root, path)) return "is a link that leads out of the project";
  const stats = await stat(path);
  if (!stats.isFile()) return "is not a file";
  return stats.size > LARGEST_CONVENTION_FILE
    ? `is larger than ${LARGEST_CONVENTION_FILE / 2 ** 20} MiB`
    : undefined;
}

export async function copyRedacted(from: string, to: string, redact: Redact): Promise<void> {
  const bytes = await readFile(from);
  const text = bytes.toString();
  const redacted = redact(text);
  await mkdir(dirname(to), { recursive: true });
  // Text in another encoding does not survive decoding.
  await writeFile(to, redacted === text ? bytes : redacted);
}
