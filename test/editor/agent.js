// A scripted command agent that a test can stop in mid-task, so that no test depends on timing.
// It waits while a file named after its task is in the folder given as its argument.
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const { STEPWELL_ROLE: role, STEPWELL_ANCHOR, STEPWELL_RESULT } = process.env;
const control = process.argv[2];
const { tasks } = JSON.parse(fs.readFileSync(STEPWELL_ANCHOR, "utf8"));
// An amendment declares no files, so it names one in its title.
const files = (tasks ?? []).flatMap((task) => task.title.match(/notes\/\S+/) ?? task.files);

if (role === "implementer") {
  fs.writeFileSync(path.join(control, "variables"), JSON.stringify(process.env));
  fs.writeFileSync(path.join(control, `pid-${tasks[0].id}`), `${process.pid}`);
  const saying = path.join(control, "saying");
  if (fs.existsSync(saying)) console.log(fs.readFileSync(saying, "utf8"));
  while (fs.existsSync(path.join(control, `hold-${tasks[0].id}`))) await sleep(50);
}

const WIDE_LIST = `---
stepwell: 1
---
# List

## Phase 1: Notes

### 1 Write notes/left.md
- files: \`notes/left.md\`

### 2 Write notes/right.md
- files: \`notes/right.md\`
`;

async function takeNotes() {
  if (role === "reviewer") return { findings: [] };
  if (role === "debugger")
    return { cause: "\u001b[31mThe task does not say which colour.", action: "fail-task" };
  const prompt = await text(process.stdin);
  if (files.includes("notes/colour.md") && !prompt.includes("Use teal")) {
    return { outcome: "failed", summary: "I do not know which colour." };
  }
  fs.mkdirSync("notes", { recursive: true });
  for (const file of files) fs.writeFileSync(file, `# Notes\n\nWritten by the test's agent.\n`);
  return { outcome: "done", summary: "Wrote the notes." };
}

// The planner is also asked to split a task that fails, which this agent does not do.
if (role === "planner" && (await text(process.stdin)).includes("Optimise this imported plan")) {
  fs.writeFileSync(STEPWELL_RESULT, JSON.stringify({ plan: WIDE_LIST }));
} else if (role === "reviewer" || files.some((file) => file.startsWith("notes/"))) {
  fs.writeFileSync(STEPWELL_RESULT, JSON.stringify(await takeNotes()));
} else {
  process.env.EXAMPLE_DELAY_MS = "0";
  await import("../../resources/example/agent.js");
}
