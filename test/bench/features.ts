// Everything besides running, through the CLI and over MCP.
import assert from "node:assert/strict";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { simulateJournal } from "./large.ts";
import type { Setting } from "./main.ts";
import { heading, medians, millis, row, times } from "./table.ts";
import { Trial } from "./trial.ts";
import { chain, wide } from "./workloads.ts";

export async function usualStatus({ cli }: Setting): Promise<void> {
  await Trial.use(cli, wide(20), async (trial) => {
    await trial.run();
    const timed =
      (...args: string[]) =>
      async () =>
        (await trial.node(...args)).ms;
    const [status = 0, bare = 0] = await medians(21, [timed(cli, "status"), timed("-e", "0")]);
    heading("`stepwell status`", "`node -e 0`", "Ratio");
    row(millis(status), millis(bare), times(status / bare));
  });
}

type Timings = Map<string, number>;
type Call = (name: string, input?: Record<string, unknown>) => Promise<string>;

async function overMcp(trial: Trial, timings: Timings, use: (call: Call) => Promise<unknown>): Promise<void> {
  const { root, env } = trial.repository;
  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
  const args = [trial.cli, "mcp"];
  const timed = async <Result>(name: string, work: () => Promise<Result>): Promise<Result> => {
    const start = performance.now();
    const result = await work();
    if (!timings.has(name)) timings.set(name, performance.now() - start);
    return result;
  };
  await timed("MCP: connecting", () =>
    client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env })),
  );
  await use(async (name, input = {}) => {
    const { content, isError } = await timed(`MCP \`${name}\``, () =>
      client.callTool({ name, arguments: input }),
    );
    assert.ok(!isError, JSON.stringify(content));
    return content[0].text;
  }).finally(() => client.close());
}

function checklist(items: number): string {
  const item = (number: number): string =>
    `${number % 25 === 0 ? `\n## Part ${number / 25}\n\n` : ""}- [ ] Add feature ${number} in \`src/f${number}.js\`\n`;
  return `# Features\n${Array.from({ length: items }, (_, number) => item(number)).join("")}`;
}

async function measure(
  cli: string,
  size: { tasks: number; files: number; landed: number },
): Promise<Timings> {
  const timings: Timings = new Map();
  const timer =
    (trial: Trial) =>
    async (name: string, ...args: string[]): Promise<unknown> =>
      timings.set(name, (await trial.stepwell(...args)).ms);

  await Trial.use(cli, chain(size.tasks, 8), async (trial) => {
    await simulateJournal(trial);
    const time = timer(trial);
    for (const command of ["list", "log", "report"]) await time(`\`${command}\``, command);
    const list = path.join(trial.repository.scratch, "list.md");
    trial.repository.write({ [list]: checklist(size.tasks) });
    await time("`inspect`", "inspect", list);
    await overMcp(trial, timings, async (call) => {
      for (const name of ["status", "list", "log", "report"]) await call(name);
      await call("inspect", { plan: list });
    });
    await time("`run`: import, to the approval gate", "run", list, ...trial.flags);
  });

  await Trial.use(cli, { ...wide(size.landed), files: size.files, check: 0 }, async (trial) => {
    const time = timer(trial);
    await trial.run();
    await time("`diff`", "diff");
    await time("`undo`, until it has landed", "undo", "1.1");
    timings.set(
      "`undo`, until it has landed",
      (timings.get("`undo`, until it has landed") ?? 0) + (await trial.stepwell("resume")).ms,
    );
    await time("`open`", "open");
    // The base has moved, so the merge is checked again.
    trial.repository.commit({ "moved.txt": "Moved\n" });
    await time("`deliver --merge`", "deliver", "--merge");
    assert.ok(trial.repository.exists("parts/1.2.txt") && !trial.repository.exists("parts/1.1.txt"));
    await time("`clean`", "clean");
    await time("`start`: the scan, to the first gate", "start", ...trial.flags);
  });
  return timings;
}

export async function otherFeatures({ cli }: Setting): Promise<void> {
  const small = await measure(cli, { tasks: 20, files: 200, landed: 5 });
  const large = await measure(cli, { tasks: 10_000, files: 30_000, landed: 100 });
  heading("Feature", "Small", "Large");
  for (const [name, ms] of small) row(name, millis(ms), millis(large.get(name) as number));
}
