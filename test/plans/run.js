// `node test/plans/run.js <folder> [--run] [name…]`: tries the readers on a folder of real plans.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { withBundled } from "../support/bundled.js";

const { values, positionals } = parseArgs({ options: { run: { type: "boolean" } }, allowPositionals: true });
const [plans, ...names] = positionals;
if (!plans || !fs.existsSync(path.join(plans, "index.tsv"))) {
  console.error("Give a folder whose index.tsv has the columns file, items and done.");
  process.exit(2);
}

process.exitCode = await withBundled(path.join(import.meta.dirname, "main.ts"), ({ main }, cli, scratch) =>
  main(
    plans,
    names,
    scratch,
    values.run ? { cli, agent: path.join(import.meta.dirname, "agent.js") } : undefined,
  ),
);
