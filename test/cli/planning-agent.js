// A command agent for every role. It logs each call to the file named by its argument.
import fs from "node:fs";

const { STEPWELL_ROLE: role, STEPWELL_TASK: task, STEPWELL_RESULT: resultFile } = process.env;
const calls = process.argv[2];
const prompt = fs.readFileSync(0, "utf8");
const isFirst = !(fs.existsSync(calls) && fs.readFileSync(calls, "utf8").includes(`{"role":"${role}"`));
fs.appendFileSync(calls, `${JSON.stringify({ role, prompt })}\n`);

const QUESTIONS = [
  {
    question: "Where are entries kept?",
    why: "It decides what a backup looks like.",
    options: [
      { label: "Text files", detail: "One for each day." },
      { label: "SQLite", detail: "One file for all." },
    ],
    recommended: "Text files",
    reason: "Any editor can read them.",
  },
  { question: "How are dates shown?", options: ["2026-03-01", "1 March 2026"], recommended: "2026-03-01" },
];

const ROUTES = [
  {
    label: "One script",
    detail: "All of it in a single file, with no dependencies.",
    risk: "Hard to extend",
    effort: "An hour",
    when: "It is only for you",
  },
  {
    label: "A library",
    detail: "一个核心库，外加一层很薄的命令行。",
    risk: "More to maintain",
    effort: "A day",
  },
];

const PLAN = `---
stepwell: 1
---
# Diary

Keep a diary.

## Requirements
- R1 (must): An entry can be written.
- R2 (should): Entries can be listed.

## Phase 1: Entries

### 1.1 Write an entry
- covers: R1

### 1.2 List the entries
- covers: R2
`;

const results = {
  analyst: {
    requirements: [
      { text: "An entry can be written." },
      { text: "Entries can be listed.", priority: "should" },
    ],
    questions: isFirst ? QUESTIONS : [],
    small: false,
  },
  researcher: { summary: "Plain Node is enough." },
  planner: { plan: PLAN, routes: isFirst ? ROUTES : [], recommended: "One script", reason: "It is small." },
  implementer: { outcome: "done", summary: "Wrote a file." },
  reviewer: { findings: [] },
};
if (role === "implementer") fs.writeFileSync(`task-${task}.txt`, "An edit\n");
fs.writeFileSync(resultFile, JSON.stringify(results[role]));
