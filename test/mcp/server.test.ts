import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, type ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import type { RunView } from "../../src/core/views/types.ts";
import { eventually, expectOneMessage, jsonLines, newUser, planOf, type User } from "../cli/user.ts";

/** The official client on the installed CLI. With no `replies`, it cannot ask the person anything. */
async function connect(user: User, replies?: ElicitResult["action"][], agent = user.agent) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: replies ? { elicitation: {} } : {} },
  );
  const asked: string[] = [];
  const noise: Error[] = [];
  client.onerror = (error) => noise.push(error);
  if (replies) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      asked.push(params.message);
      return { action: replies.shift() ?? "decline" };
    });
  }
  const args = ["mcp", ...agent, "--check", "true"];
  await client.connect(new StdioClientTransport({ command: user.cli, args, cwd: user.root, env: user.env }));
  onTestFinished(async () => {
    await client.close();
    expect(noise).toEqual([]);
  });
  const call = async (name: string, input?: Record<string, unknown>) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { isError, text: (content as { text: string }[]).map(({ text }) => text).join("\n") };
  };
  const atRest = (): Promise<RunView> =>
    eventually(async () => {
      const view = JSON.parse((await call("status", { wait: 30 })).text);
      expect(view.mode).toMatch(/awaiting_user|completed/);
      return view;
    });
  return { client, asked, call, atRest };
}

const APPROVE = { run: "diary", gate: "g1", option: "approve" };

test("a client drives a plan to delivery, and a refused confirmation answers nothing", async () => {
  const user = await newUser();
  const { asked, call, atRest } = await connect(user, ["decline", "cancel", "accept", "decline", "accept"]);
  expect(JSON.parse((await call("status")).text)).toMatchObject({ run: null });
  expect(JSON.parse((await call("inspect", { plan: "plan.md" })).text)).toMatchObject({ runnable: true });
  await call("run", { plan: "plan.md" });
  for (const _ of ["declined", "dismissed"]) {
    expect(await call("answer", APPROVE)).toEqual({
      isError: true,
      text: expect.stringContaining("did not confirm"),
    });
    expect((await atRest()).gates).toMatchObject([{ id: "g1" }]);
  }
  expect(asked[0]).toMatch(/Approve[\s\S]*1\.2 Second[\s\S]*true[\s\S]*agent\.sh/);

  await call("answer", APPROVE);
  expect(await atRest()).toMatchObject({ mode: "completed", progress: { done: 2 } });
  expect((await call("report")).text).toContain("Diary");
  const [, log] = /\[log: (.*?)]/.exec((await call("log", { task: "1.1" })).text) ?? [];
  expect((await call("log", { log })).text).toContain("Writing task 1.1");

  await call("deliver", { run: "diary", how: "merge" });
  expect(user.exists("task-1.1.txt")).toBe(false);
  await call("deliver", { run: "diary", how: "merge" });
  await eventually(() => expect(user.exists("task-1.1.txt")).toBe(true));
});

test("a comment is confirmed by the person before it becomes rework", async () => {
  const user = await newUser();
  await user.stepwell(...user.runPlan, "--yes");
  const { asked, call, atRest } = await connect(user, ["decline", "accept"]);
  const comment = { run: "diary", file: "task-1.2.txt", line: 1, text: "Say more" };
  expect((await call("comment", { ...comment, line: 9 })).text).toContain("no line 9");
  expect((await call("comment", comment)).text).toContain("did not confirm");
  expect(asked).toEqual([expect.stringMatching(/task-1\.2\.txt:1[\s\S]*Say more/)]);
  await call("comment", comment);
  expect((await atRest()).tasks.map(({ attempts }) => attempts)).toEqual([1, 2]);
});

test("a client starts from a sentence and passes on the person's answers", async () => {
  const user = await newUser({});
  const { call, atRest } = await connect(user, ["accept", "accept"], user.planner);
  await call("start", { request: "keep a diary" });
  for (const option of ["rest", "approve"]) {
    const { run, gates } = await atRest();
    expect((await call("answer", { run, gate: gates[0]?.id, option })).isError).toBe(false);
  }
  expect((await atRest()).mode).toBe("completed");
});

test("a client that cannot confirm is given a command for the person, whose answer the server acts on", async () => {
  const user = await newUser();
  const { call, atRest } = await connect(user);
  await call("run", { plan: "plan.md" });
  for (const [name, input] of Object.entries({ answer: APPROVE, cancel: { run: "diary" } })) {
    const command = `stepwell -C ${user.root} ${name}`;
    expect(await call(name, input)).toEqual({ isError: true, text: expect.stringContaining(command) });
  }
  expect((await user.status()).gates).toMatchObject([{ id: "g1" }]);
  const command = (await call("answer", APPROVE)).text.split("\n").at(-1) ?? "";
  expect((await user.stepwell(...command.split(" ").slice(1))).status).toBe(0);
  expect((await atRest()).mode).toBe("completed");
});

test("no tool takes an approval or a command, and a gate that is not open yet cannot be confirmed", async () => {
  const user = await newUser();
  const { asked, call } = await connect(user, ["accept"]);
  for (const extra of [{ yes: true }, { agentCommand: "true" }, { checks: ["true"] }, { setup: "true" }]) {
    expect((await call("run", { plan: "plan.md", ...extra })).isError).toBe(true);
    expect((await call("start", { request: "keep a diary", ...extra })).isError).toBe(true);
  }
  expect((await call("run", { plan: "plan.md", agent: "touch made" })).isError).toBe(true);
  expect(JSON.parse((await call("list")).text).runs).toEqual([]);
  await call("run", { plan: "plan.md" });
  expect((await call("answer", { ...APPROVE, gate: "g2" })).text).toContain("no open gate g2");
  expect(asked).toEqual([]);
});

test("the results for a plan of 2,000 tasks stay small, and stay JSON", async () => {
  const tasks = Array.from({ length: 2000 }, (_, index) => `Task ${index} ${"with a long title ".repeat(8)}`);
  const { call } = await connect(await newUser({ "plan.md": planOf(...tasks) }));
  for (const name of ["inspect", "run"]) {
    const { text } = await call(name, { plan: "plan.md" });
    expect(text.length).toBeLessThanOrEqual(24_000);
    expect(JSON.parse(text).tasksLeftOut).toBeGreaterThan(1900);
  }
});

test("outside a repository the server starts, and a call says what is wrong", async () => {
  const user = await newUser();
  user.removeGit();
  const { call } = await connect(user);
  expect(await call("status")).toEqual({
    isError: true,
    text: expect.stringContaining("not a git repository"),
  });
});

test("when stdin closes, the agents stop and the run can be resumed", async () => {
  const user = await newUser({ "plan.md": planOf("First") });
  await user.stepwell(...user.runPlan);
  await user.stepwell("answer", "g1", "approve");
  user.tellAgent("hold-1.1");
  const server = user.start("mcp");
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  for (const message of [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "resume" } },
  ])
    server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  await user.agentStarted("1.1");
  server.child.stdin.end();
  const { status, stdout, stderr } = await server.ended;
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(jsonLines(stdout).map(({ id }) => id)).toEqual([1, 2]);
  expect(await user.status()).toMatchObject({ live: false, work: true });
  user.releaseAgent("hold-1.1");
  expect((await user.stepwell("resume")).status).toBe(0);
  expect(user.git("show", "stepwell/diary:task-1.1.txt")).toBe("An edit\nAn edit");
});

test("a message over the limit ends the server, which says why", async () => {
  const server = (await newUser()).start("mcp");
  // The server stops reading before all is written.
  server.child.stdin.on("error", () => {}).write(Buffer.alloc(11 * 2 ** 20, "a"));
  expectOneMessage(await server.ended, /more than 10 MiB/);
});
