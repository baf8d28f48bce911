// The example's agent is a script, not a model: it copies prepared edits into its slot.
// It follows the same protocol as any command agent, so all that Stepwell does with it is real.
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const { STEPWELL_ROLE, STEPWELL_ATTEMPT, STEPWELL_ANCHOR, STEPWELL_RESULT, EXAMPLE_DELAY_MS } = process.env;
const delay = Number(EXAMPLE_DELAY_MS ?? 1500);

function copyPrepared(kind, task) {
  const folder = path.join(import.meta.dirname, kind, task.id);
  if (!fs.existsSync(folder)) return false;
  fs.cpSync(folder, process.cwd(), { recursive: true });
  return true;
}

async function implement({ tasks }) {
  for (const task of tasks) {
    console.log(`Scripted agent: copying in ${task.files.join(", ")}`);
    await sleep(delay);
    if (!copyPrepared("edits", task)) {
      return {
        outcome: "failed",
        summary: `The example's agent is a script, and has no edits for task ${task.id}. Use a real agent.`,
      };
    }
    // One task starts with a bug, to show a check catching it.
    if (STEPWELL_ATTEMPT === "1") copyPrepared("mistakes", task);
  }
  return { outcome: "done", summary: "The example's script copied in its prepared edits." };
}

const roles = {
  implementer: implement,
  async reviewer() {
    console.log("Scripted agent: approving without reading");
    await sleep(delay / 3);
    return { findings: [], summary: "The example's script approves everything without reading it." };
  },
  debugger: () => ({ cause: "The example's agent is a script, and cannot debug.", action: "fail-task" }),
  advisor: () => ({ summary: "The example's agent is a script, and has no advice." }),
};

// A model would read this prompt. The script needs only the anchor.
await text(process.stdin);
const result = await roles[STEPWELL_ROLE](JSON.parse(fs.readFileSync(STEPWELL_ANCHOR, "utf8")));
fs.writeFileSync(STEPWELL_RESULT, JSON.stringify(result));
