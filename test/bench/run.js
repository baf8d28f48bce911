// `npm run bench [measurement…] [-- --plans <folder>]`
import path from "node:path";
import { parseArgs } from "node:util";
import { installMissing, root } from "../../scripts/install.js";
import { withBundled } from "../support/bundled.js";

const here = import.meta.dirname;
const { values, positionals } = parseArgs({ options: { plans: { type: "string" } }, allowPositionals: true });

process.exitCode = await withBundled(path.join(here, "main.ts"), ({ main }, cli) =>
  main(positionals, {
    cli,
    plans: values.plans,
    peer: () => {
      installMissing(here);
      return path.join(here, "node_modules", "ralphy-cli", "bin.js");
    },
    installAgents: () => installMissing(path.join(root, "test", "agents")),
    editor: async (createRepository) => (await import("../editor/bench.js")).editorBench(createRepository),
    throughEditor: async () => (await import("../editor/bench-features.js")).throughEditor,
  }),
);
