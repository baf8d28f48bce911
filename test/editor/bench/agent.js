// A scripted agent that prints twenty lines a second for three to six seconds, then writes its task's file.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const { STEPWELL_TASK: task } = process.env;
const lines = 60 + ((Number(task.split(".")[1]) * 37) % 60);
for (let line = 1; line <= lines; line++) {
  console.log(`Editing src/module-${line}.js for task ${task}`);
  await sleep(50);
}
fs.writeFileSync(`${task}.md`, `# ${task}\n`);
