import fs from "node:fs";
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/sdk/shared/stdio.js";
import { expect, test } from "vitest";
import { LARGEST_MESSAGE } from "../../src/agents/acp/agent-process.ts";
import { LONGEST_COMMAND } from "../../src/agents/policy/commands.ts";
import { LARGEST_TEMPLATE } from "../../src/agents/prompts.ts";
import { MOST_RESULT_BYTES } from "../../src/agents/validate.ts";
import { CHANGE_LIMITS } from "../../src/core/changes.ts";
import { LARGEST_CONVENTION_FILE } from "../../src/engine/context-copies.ts";
import { OUTPUT_LIMITS } from "../../src/engine/performers/check-output.ts";
import { LONGEST_TEXT } from "../../src/engine/project.ts";
import { LONGEST_GOAL } from "../../src/engine/start.ts";
import { JSON_LIMITS } from "../../src/formats/json-limits.ts";
import { PLAN_LIMITS, REPORT_LIMITS } from "../../src/formats/limits.ts";
import { LARGEST_CONFIG } from "../../src/host/config-file.ts";
import { LARGEST_LETTER } from "../../src/host/inbox.ts";
import { MOST_LOG_BYTES } from "../../src/host/log.ts";
import { MOST_LOG_BYTES_OF_A_RUN } from "../../src/host/log-budget.ts";
import { PRD_LIMITS } from "../../src/host/prd/limits.ts";
import { LARGEST_SETTINGS_FILE } from "../../src/host/secret-files.ts";

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20 };

test("the manual's table of limits is what the code holds", () => {
  const page = fs.readFileSync(new URL("../../docs/reliability/limits.md", import.meta.url), "utf8");
  const rows = page
    .match(/^\| Input .*(?:\n\|.*)+/m)[0]
    .split("\n")
    .slice(2);
  const stated = rows.map((row) => {
    const [, input, limits] = row.split("|");
    const numbers = [...limits.matchAll(/(\d[\d,]*\d|\d) ?(KiB|MiB)?/g)];
    return [
      input.trim(),
      numbers.map(([, digits, unit]) => Number(digits.replaceAll(",", "")) * (UNITS[unit] ?? 1)),
    ];
  });
  expect(Object.fromEntries(stated)).toEqual({
    Plan: Object.values(PLAN_LIMITS),
    "JSON in a plan or the config": Object.values(JSON_LIMITS),
    PRD: Object.values(PRD_LIMITS),
    Goal: [LONGEST_GOAL],
    "Answer, note or comment": [LONGEST_TEXT],
    "Request from another process": [LARGEST_LETTER],
    Config: [LARGEST_CONFIG],
    "Prompt override": [LARGEST_TEMPLATE],
    "Convention file": [LARGEST_CONVENTION_FILE],
    "Included file": [LARGEST_SETTINGS_FILE],
    "Agent's result": [MOST_RESULT_BYTES],
    "ACP message": [LARGEST_MESSAGE],
    "Command that an agent asks to run": [LONGEST_COMMAND],
    "Message to `stepwell mcp`": [STDIO_DEFAULT_MAX_BUFFER_SIZE],
    "Check's stdout, and its stderr": Object.values(OUTPUT_LIMITS),
    "Check's reports": Object.values(REPORT_LIMITS),
    "Task's change": Object.values(CHANGE_LIMITS),
    Log: [MOST_LOG_BYTES],
    "Run's logs, and its lists of tests": [MOST_LOG_BYTES_OF_A_RUN],
  });
});
