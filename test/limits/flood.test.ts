// STEPWELL_FLOOD_MIB=2048 makes each program print gigabytes, and prints the figures.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { MOST_LOG_BYTES } from "../../src/host/log.ts";
import { createBench } from "../agents/fixtures.ts";
import { filesUnder } from "../support/folder.ts";
import { stage, writes } from "../support/scenario.ts";
import { capped } from "./capped.ts";

const HEAP_MIB = 128;
const FLOOD_MIB = process.env.STEPWELL_FLOOD_MIB ?? String(HEAP_MIB + 16);
const TIMEOUT = process.env.STEPWELL_FLOOD_MIB ? 3_600_000 : 300_000;
const SCRIPT = path.join(import.meta.dirname, "flood.js");
const flood = (way) => `node "${SCRIPT}" ${way}`;
/** Set-up and checks run again in each slot and for each tree. */
const once = (name, command) => `if mkdir "$FLAGS/${name}" 2>/dev/null; then ${command}; fi`;

const commandAgent = { agent: "own", agents: { own: { command: "agent" } } };
test.each([
  [
    "a command agent, in lines and in one line",
    { config: commandAgent, tasks: { 1: `${flood("lines both")}\n${writes("a")}` } },
  ],
  [
    "an ACP agent, in messages, tool calls and stderr",
    { config: { agent: "own", agents: { own: { acp: ["node", SCRIPT, "acp"] } } } },
  ],
  [
    "a failing check",
    { config: { ...commandAgent, checks: [once("check", `${flood("lines both")}; exit 1`)] } },
  ],
  [
    "set-up in one line, and a commit hook",
    {
      config: { ...commandAgent, setup: once("setup", flood("endless")) },
      before: (repo) => repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${flood("lines")}\n` }),
    },
  ],
])(
  "more output than the heap holds costs bounded memory and disk: %s",
  async (name, spec) => {
    const { repo, plan } = await stage({ tasks: { 1: {} }, env: { FLOOD_MIB }, ...spec });
    const began = Date.now();
    const { status, output, peakMiB } = await capped(repo, HEAP_MIB, ["run", plan, "--yes", "--no-review"]);
    expect(status, output).toBe(0);
    const sizes = filesUnder(path.join(repo.root, ".git/stepwell")).map((file) => fs.statSync(file).size);
    const diskMiB = sizes.reduce((sum, size) => sum + size) / 2 ** 20;
    // The flood did arrive.
    expect(Math.max(...sizes)).toBeGreaterThan(MOST_LOG_BYTES / 4);
    expect(diskMiB).toBeLessThan((2 * MOST_LOG_BYTES) / 2 ** 20 + 1);
    expect(peakMiB).toBeLessThan(3 * HEAP_MIB);
    if (process.env.STEPWELL_FLOOD_MIB)
      console.log(
        `${name}: ${peakMiB} MiB of memory, ${diskMiB.toFixed(1)} MiB of disk, ${Date.now() - began} ms`,
      );
  },
  TIMEOUT,
);

test("an ACP agent that never ends a message is ended, with the reason", async () => {
  const agent = {
    kind: "acp",
    name: "own",
    command: "node",
    args: [SCRIPT, "acp-endless"],
    env: { FLOOD_MIB },
  };
  expect((await createBench().dispatch(agent)).ending).toMatchObject({
    message: "own sent a message of more than 32 MiB, and was ended.",
  });
});
