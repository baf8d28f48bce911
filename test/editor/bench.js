// `npm run bench editor`: the extension's speed in the real editor, with 8 scripted agents on 1,000 tasks.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createVSIX } from "@vscode/vsce";
import { packageExtension } from "../../scripts/package.js";
import { startEditor } from "./editor.js";
import { findPrograms } from "./programs.js";

const [PHASES, TASKS_A_PHASE, AGENTS] = [10, 100, 8];
const ACTIVATIONS = 7;
const SETTLING_MS = 5000;
const WATCHED_MS = 30_000;
const parts = path.join(import.meta.dirname, "bench");

function largePlan() {
  const lines = ["---\nstepwell: 1\n---\n# A thousand tasks"];
  for (let phase = 1; phase <= PHASES; phase++) {
    lines.push(`## Phase ${phase}: Part ${phase}`);
    for (let task = 1; task <= TASKS_A_PHASE; task++)
      lines.push(`### ${phase}.${task} Write note ${task}\n- files: \`${phase}.${task}.md\`\n- level: L0`);
  }
  return lines.join("\n\n");
}

const jsonLines = (file) =>
  fs
    .readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

function spread(values) {
  if (values.length === 0) throw new Error("Nothing was measured.");
  const sorted = values.toSorted((one, other) => one - other);
  const at = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1]);
  return { median: at(0.5), p95: at(0.95), max: at(1), samples: values.length };
}

async function command(page, title) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}

/** As the editor lists it, which includes the loading of other extensions that start at the same moment. */
async function activationMs(page) {
  await page.locator(".sidebar").getByText("Say what you want").waitFor();
  await page.getByRole("treeitem", { name: /plan\.md/ }).waitFor();
  await command(page, "Developer: Show Running Extensions");
  const entry = page.locator(".runtime-extensions-editor .extension", { hasText: "Stepwell" });
  const ms = Number(/(\d+)ms/.exec(await entry.locator(".activation-time").innerText())[1]);
  await command(page, "View: Close All Editors");
  return ms;
}

/** Runs in the page: when the status item and the tree first showed each count of finished tasks. */
function watchCounts() {
  const places = { status: '[id="stepwell.stepwell.status"]', tree: ".sidebar .pane" };
  window.shownAt = { status: [], tree: [] };
  for (const [name, selector] of Object.entries(places)) {
    const element = document.querySelector(selector);
    const times = window.shownAt[name];
    new MutationObserver(() => {
      const done = Number(/(\d+)\/1000/.exec(element.textContent)?.[1] ?? 0);
      while (times.length < done) times.push(Date.now());
    }).observe(element, { subtree: true, childList: true, characterData: true });
  }
}

/** When each task's acceptance was decided, which is before it was on disk. */
function acceptedAt(repository) {
  const journal = repository.read(".git/stepwell/runs/a-thousand-tasks/journal.jsonl");
  return journal
    .split("\n")
    .flatMap((line) =>
      [...line.matchAll(/"need":"accepted"/g)].map(() => Number(/"at":(\d+)/.exec(line)[1])),
    );
}

/**
 * All in milliseconds. `visible` runs from a task's acceptance to the page's showing the new count.
 * `blocked` is the host's longest stall: while the plan is opened, while it is read and approved, and while the agents work.
 */
export async function editorBench(createRepository) {
  const programs = findPrograms();
  if (programs.missing.length > 0) throw new Error(programs.missing.join("\n"));
  const repository = createRepository({ "plan.md": largePlan() });
  const inScratch = (name) => path.join(repository.scratch, name);
  let editor;
  try {
    repository.write({ [inScratch("stalls")]: "" });
    await createVSIX({
      ...{ cwd: parts, packagePath: inScratch("probe.vsix"), dependencies: false },
      ...{ allowMissingRepository: true, allowStarActivation: true, skipLicense: true },
    });
    editor = await startEditor({
      ...{
        programs,
        repository,
        env: { STALLS: inScratch("stalls"), ACTIVATIONS: inScratch("activations") },
      },
      vsixes: [await packageExtension(inScratch("stepwell.vsix")), inScratch("probe.vsix")],
      settings: {
        "security.workspace.trust.enabled": false,
        "stepwell.agentCommand": `node '${path.join(parts, "agent.js")}'`,
        "stepwell.jobs": AGENTS,
      },
    });
    const { page } = editor;
    await page.locator('.activitybar a[aria-label^="Stepwell"]').click();
    const activations = [await activationMs(page)];
    while (activations.length < ACTIVATIONS) {
      await page.reload();
      activations.push(await activationMs(page));
    }

    // Approval opens the plan, and the editor's own Markdown support then reads it in the same host.
    const opening = Date.now();
    await page.getByRole("treeitem", { name: /plan\.md/ }).click();
    await page.locator(".codelens-decoration a", { hasText: "Run plan" }).waitFor();
    await sleep(SETTLING_MS);

    const began = Date.now();
    await command(page, "Stepwell: Run Plan…");
    await page.locator(".quick-input-list .monaco-list-row", { hasText: "plan.md" }).click();
    await page.locator('[id="stepwell.stepwell.status"]').waitFor();
    await page.evaluate(watchCounts);
    await page.locator(".codelens-decoration a", { hasText: "Approve" }).click();
    await page
      .getByRole("treeitem", { name: /Editing src/ })
      .nth(AGENTS - 1)
      .waitFor();
    const streaming = Date.now();
    await sleep(WATCHED_MS);

    const shownAt = await page.evaluate(() => window.shownAt);
    const accepted = acceptedAt(repository);
    const delays = (times) => spread(times.map((at, index) => at - accepted[index]));
    const stalls = jsonLines(inScratch("stalls"));
    const longest = (from, to) =>
      Math.round(Math.max(0, ...stalls.filter(({ at }) => at > from && at <= to).map(({ ms }) => ms)));
    const figures = {
      activation: { own: spread(jsonLines(inScratch("activations"))), listed: spread(activations) },
      visible: { status: delays(shownAt.status), tree: delays(shownAt.tree) },
      blocked: {
        opening: longest(opening, began),
        starting: longest(began, streaming),
        streaming: longest(streaming, Infinity),
      },
    };
    // Agents have process groups of their own, which stopping the editor would not reach.
    await command(page, "Stepwell: Pause");
    await page.locator('[id="stepwell.stepwell.status"]', { hasText: "paused" }).waitFor();
    return figures;
  } finally {
    await editor?.stop();
    repository.remove();
  }
}
