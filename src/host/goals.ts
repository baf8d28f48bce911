import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { oneLine } from "../core/text.ts";

const SUFFIX = ".state.json";
const State = z.object({ title: z.string().nullish(), status: z.string().nullish() });

/** The ws-goal goals in `.aiws/goals/` that are not complete. `path` is the goal's document, absolute. */
export async function unfinishedGoals(root: string): Promise<{ title: string; path: string }[]> {
  const folder = join(root, ".aiws", "goals");
  const names = await readdir(folder).catch((): string[] => []);
  const goals: { title: string; path: string }[] = [];
  for (const name of names.filter((each) => each.endsWith(SUFFIX)).sort()) {
    const id = name.slice(0, -SUFFIX.length);
    const state = State.safeParse(parse(await readFile(join(folder, name), "utf8").catch(() => ""))).data;
    if (!state || /^completed?$/i.test(state.status ?? "") || !names.includes(`${id}.md`)) continue;
    goals.push({ title: oneLine(state.title ?? "") || id, path: join(folder, `${id}.md`) });
  }
  return goals;
}
