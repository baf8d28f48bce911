// How each feature is asked for through the CLI and over MCP.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Trial } from "./trial.ts";

export const FEATURES = {
  status: "Status",
  list: "List of runs",
  log: "History",
  report: "Report",
  page: "Run page",
  inspect: "Inspecting a checklist",
  import: "Importing it, to the approval gate",
  diff: "Diff",
  undo: "Undo, until it has landed",
  open: "Opening the result",
  deliver: "Delivery by merge, checked again",
  clean: "Cleaning up",
  scan: "A quick task's scan, to its gate",
};

export type Feature = keyof typeof FEATURES;
/** `stall` tells how long an editor's host was held up meanwhile. */
export type Timer = (feature: Feature, work: () => Promise<unknown>, stall?: () => number) => Promise<void>;

export interface FrontEnd {
  /** On a long journal, and a checklist of as many items. */
  read(trial: Trial, checklist: string, time: Timer): Promise<void>;
  /** On a finished run. `undone` waits for its branch to move. */
  finish(trial: Trial, undone: () => Promise<void>, time: Timer): Promise<void>;
}

export const throughCli: FrontEnd = {
  async read(trial, checklist, time) {
    for (const command of ["status", "list", "log", "report"] as const)
      await time(command, () => trial.stepwell(command));
    await time("inspect", () => trial.stepwell("inspect", checklist));
    await time("import", () => trial.stepwell("run", checklist, ...trial.flags));
  },
  async finish(trial, _undone, time) {
    await time("diff", () => trial.stepwell("diff"));
    await time("undo", () => trial.stepwell("undo", "1.1"));
    await time("open", () => trial.stepwell("open"));
    trial.moveBase();
    await time("deliver", () => trial.stepwell("deliver", "--merge"));
    await time("clean", () => trial.stepwell("clean"));
    await time("scan", () => trial.stepwell("start", "--quick", "Add a greeting", ...trial.flags));
  },
};

type Call = (name: string, input?: Record<string, unknown>) => Promise<void>;

async function overMcp(trial: Trial, use: (call: Call) => Promise<void>): Promise<void> {
  const { root, env } = trial.repository;
  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
  const args = [trial.cli, "mcp", "--agent-command", trial.agentCommand];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env }));
  await use(async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    assert.ok(!isError, JSON.stringify(content));
  }).finally(() => client.close());
}

export const throughMcp: FrontEnd = {
  read: (trial, plan, time) =>
    overMcp(trial, async (call) => {
      for (const name of ["status", "list", "log", "report"] as const) await time(name, () => call(name));
      await time("inspect", () => call("inspect", { plan }));
      await time("import", () => call("run", { plan }).then(() => call("status", { wait: 50 })));
    }),
  finish: (trial, _undone, time) =>
    overMcp(trial, async (call) => {
      const toRest = (name: string, input: Record<string, unknown>) => async (): Promise<void> => {
        await call(name, input);
        await call("status", { wait: 50 });
      };
      await time("undo", toRest("undo", { run: "bench", task: "1.1" }));
      trial.moveBase();
      await time("deliver", toRest("deliver", { run: "bench", how: "merge" }));
      await time("scan", toRest("start", { request: "Add a greeting", quick: true }));
    }),
};
