// `npm test`: lint, types, layers, build and tests. Arguments go to vitest.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { installMissing, root } from "./install.js";

const failedSteps = [];

/** A failed step does not stop the later ones, so that one run shows all that is wrong. */
async function step(name, action) {
  console.log(`\n== ${name}`);
  try {
    await action();
  } catch (error) {
    console.error(error.message);
    failedSteps.push(name);
  }
}

async function run(program, ...args) {
  const { execa } = await import("execa");
  const result = await execa(program, args, {
    cwd: root,
    preferLocal: true,
    stdio: "inherit",
    reject: false,
  });
  if (result.failed) throw new Error(result.shortMessage);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-results-"));
const resultsFile = path.join(scratch, "vitest.json");

await step("Dependencies", () => {
  installMissing();
  installMissing(path.join(root, "test", "agents"));
});
await step("Lint", () => run("biome", "check", "."));
await step("Types", () => run("tsc"));
await step("Layers", () => run("depcruise", "src"));
await step("Build", () => run(process.execPath, "scripts/build.js"));
await step("Tests", () =>
  run(
    "vitest",
    "run",
    "--reporter=default",
    "--reporter=json",
    `--outputFile.json=${resultsFile}`,
    ...process.argv.slice(2),
  ),
);

const results = fs.existsSync(resultsFile) ? JSON.parse(fs.readFileSync(resultsFile, "utf8")) : {};
fs.rmSync(scratch, { recursive: true, force: true });
const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = results;
// A step counts as one failure, unless failed tests already account for it.
const failed = numFailedTests + failedSteps.filter((name) => name !== "Tests" || numFailedTests === 0).length;

console.log();
if (failedSteps.length > 0) console.log(`Failed steps: ${failedSteps.join(", ")}`);
if (numPendingTests > 0) console.log(`Skipped tests: ${numPendingTests}`);
console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
