import fs from "node:fs";
import path from "node:path";

export interface ListedPlan {
  name: string;
  /** Its path in the project that it came from. */
  at: string;
  text: string;
  items: number;
  done: number;
}

/** The plans that a folder's `index.tsv` lists. */
export function listPlans(folder: string): ListedPlan[] {
  const [head = [], ...rows] = fs
    .readFileSync(path.join(folder, "index.tsv"), "utf8")
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split("\t"));
  return rows.map((row) => {
    const cell = (name: string): string => row[head.indexOf(name)] ?? "";
    return {
      name: cell("file"),
      at: cell("path") || path.basename(cell("file")),
      text: fs.readFileSync(path.join(folder, cell("file")), "utf8"),
      items: Number(cell("items")),
      done: Number(cell("done")),
    };
  });
}
