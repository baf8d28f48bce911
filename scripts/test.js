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
/** Each test file's result, by its path. */
const files = new Map();

async function vitest(...args) {
  fs.rmSync(resultsFile, { force: true });
  try {
    await run(
      "vitest",
      "run",
      "--reporter=default",
      "--reporter=json",
      `--outputFile.json=${resultsFile}`,
      ...args,
    );
  } finally {
    const { testResults = [] } = fs.existsSync(resultsFile)
      ? JSON.parse(fs.readFileSync(resultsFile, "utf8"))
      : {};
    for (const file of testResults) files.set(file.name, file);
  }
}

let flaky = [];
await step("Tests", () =>
  vitest(...process.argv.slice(2)).catch(async (error) => {
    const red = [...files.values()].filter(({ status }) => status === "failed").map(({ name }) => name);
    // Clicks race with the editor's own redrawing. As with a project's checks, a pass on a rerun counts, and is named.
    if (red.length === 0 || !red.every((name) => name.includes("/test/editor/"))) throw error;
    await vitest(...red);
    flaky = red.map((name) => path.relative(root, name));
  }),
);

fs.rmSync(scratch, { recursive: true, force: true });
const tests = [...files.values()].flatMap((file) => file.assertionResults);
const [numPassedTests, numFailedTests] = ["passed", "failed"].map(
  (wanted) => tests.filter(({ status }) => status === wanted).length,
);
const numPendingTests = tests.length - numPassedTests - numFailedTests;
// A step counts as one failure, unless failed tests already account for it.
const failed = numFailedTests + failedSteps.filter((name) => name !== "Tests" || numFailedTests === 0).length;

console.log();
if (failedSteps.length > 0) console.log(`Failed steps: ${failedSteps.join(", ")}`);
if (flaky.length > 0) console.log(`Flaky, passed only on a rerun: ${flaky.join(", ")}`);
if (numPendingTests > 0) console.log(`Skipped tests: ${numPendingTests}`);
console.log(`${numPassedTests} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
