// The scripted agent of the review tests. It leaves its last prompt for each role in the home folder.
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const { STEPWELL_ROLE: role, STEPWELL_TASK: task, STEPWELL_RESULT, HOME } = process.env;
const prompt = await text(process.stdin);
fs.writeFileSync(path.join(HOME, `${role}.prompt`), prompt);
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");
const edit = (from, to) => fs.writeFileSync("tokens.py", read("tokens.py").replace(from, to));

const ISSUE = `    token = secrets.token_urlsafe()
    expires = time.time() + 24 * HOUR
    tokens[token] = (user, expires)
    return token
`;

async function implement() {
  if (task === "slow") {
    for (let line = 1; fs.existsSync(path.join(HOME, "hold")); line++) {
      process.stdout.write(`\u001b[32mline ${line}\u001b[0m\n`);
      await sleep(20);
    }
  }
  if (task === "1.1" && prompt.includes("One hour is enough")) edit("24 * HOUR", "HOUR");
  else if (task === "1.1") edit("    raise NotImplementedError\n", ISSUE);
  else if (task === "1.2") edit(/^/, "# Reset tokens.\n# Each works once.\n");
  else fs.writeFileSync(`${task}.txt`, `written by ${task}\n`);
  return { outcome: "done", summary: "Done." };
}

// Found before task 1.2 moves the line down by two.
const FINDING = { task: "1.1", severity: "important", file: "tokens.py", line: 9 };
const early = read("tokens.py").includes("expires") && !read("tokens.py").includes("Each works once");
const results = {
  implementer: implement,
  reviewer: () => ({ findings: early ? [{ ...FINDING, message: read(path.join(HOME, "finding")) }] : [] }),
  debugger: () => ({ cause: "The check cannot pass.", action: "fail-task" }),
  planner: () =>
    prompt.includes("Name it greeting")
      ? { plan: "---\nstepwell: 1\n---\n# Mail\n\n## Phase 1: Mail\n\n### 1.1 Write the greeting\n" }
      : { reason: "It cannot be split." },
};
fs.writeFileSync(STEPWELL_RESULT, JSON.stringify(await results[role]()));
