// `npm run bench editor`: the extension's speed in the real editor, with 8 scripted agents on 1,000 tasks.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parts, withEditor } from "./bench-editor.js";

const [PHASES, TASKS_A_PHASE, AGENTS] = [10, 100, 8];
const ACTIVATIONS = 7;
const SETTLING_MS = 5000;
const WATCHED_MS = 30_000;

function largePlan() {
  const lines = ["---\nstepwell: 1\n---\n# A thousand tasks"];
  for (let phase = 1; phase <= PHASES; phase++) {
    lines.push(`## Phase ${phase}: Part ${phase}`);
    for (let task = 1; task <= TASKS_A_PHASE; task++)
      lines.push(`### ${phase}.${task} Write note ${task}\n- files: \`${phase}.${task}.md\`\n- level: L0`);
  }
  return lines.join("\n\n");
}

function spread(values) {
  if (values.length === 0) throw new Error("Nothing was measured.");
  const sorted = values.toSorted((one, other) => one - other);
  const at = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1]);
  return { median: at(0.5), p95: at(0.95), max: at(1), samples: values.length };
}

/** As the editor lists it, which includes the loading of other extensions that start at the same moment. */
async function activationMs({ page, command }) {
  await page.locator(".sidebar").getByText("Say what you want").waitFor();
  await page.getByRole("treeitem", { name: /plan\.md/ }).waitFor();
  await command("Developer: Show Running Extensions");
  const entry = page.locator(".runtime-extensions-editor .extension", { hasText: "Stepwell" });
  const ms = Number(/(\d+)ms/.exec(await entry.locator(".activation-time").innerText())[1]);
  await command("View: Close All Editors");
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
export function editorBench(createRepository) {
  const repository = createRepository({ "plan.md": largePlan() });
  const settings = {
    "stepwell.agentCommand": `node '${path.join(parts, "agent.js")}'`,
    "stepwell.jobs": AGENTS,
  };
  return withEditor(repository, settings, (editor) => measure(editor, repository)).finally(repository.remove);
}

async function measure(editor, repository) {
  const { page, command, choice, lens, longestStall } = editor;
  const listed = [await activationMs(editor)];
  while (listed.length < ACTIVATIONS) {
    await page.reload();
    listed.push(await activationMs(editor));
  }

  // Approval opens the plan, and the editor's own Markdown support then reads it in the same host.
  const opening = Date.now();
  await page.getByRole("treeitem", { name: /plan\.md/ }).click();
  await lens("Run plan").waitFor();
  await sleep(SETTLING_MS);

  const began = Date.now();
  await command("Stepwell: Run Plan…");
  await choice("plan.md").click();
  await page.locator('[id="stepwell.stepwell.status"]').waitFor();
  await page.evaluate(watchCounts);
  await lens("Approve").click();
  await page
    .getByRole("treeitem", { name: /Editing src/ })
    .nth(AGENTS - 1)
    .waitFor();
  const streaming = Date.now();
  await sleep(WATCHED_MS);

  const shownAt = await page.evaluate(() => window.shownAt);
  const accepted = acceptedAt(repository);
  const delays = (times) => spread(times.map((at, index) => at - accepted[index]));
  const figures = {
    activation: { own: spread(editor.ownActivations()), listed: spread(listed) },
    visible: { status: delays(shownAt.status), tree: delays(shownAt.tree) },
    blocked: {
      opening: longestStall(opening, began),
      starting: longestStall(began, streaming),
      streaming: longestStall(streaming),
    },
  };
  // Agents have process groups of their own, which stopping the editor would not reach.
  await command("Stepwell: Pause");
  await page.locator('[id="stepwell.stepwell.status"]', { hasText: "paused" }).waitFor();
  return figures;
}
