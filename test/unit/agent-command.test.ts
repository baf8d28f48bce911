import { expect, test, vi } from "vitest";
import { statedTime } from "../../src/agents/unavailable.ts";
import type { AgentSpec } from "../../src/core/settings.ts";
import { createBench, implementer, isRunning, reviewer, SECRET } from "../agents/fixtures.ts";

const shell = (command: string, rateLimitPattern?: string): AgentSpec => ({
  kind: "command",
  name: "test",
  command,
  rateLimitPattern,
});
const writes = (result: unknown): string => `echo '${JSON.stringify(result)}' > "$STEPWELL_RESULT"`;
/** Runs `first` in the first go and `later` in the others. */
const goes = (first: string, later: string): string =>
  `if test -f gone; then ${later}; else touch gone; ${first}; fi`;
const result = (fields: object) => ({ kind: "result", result: fields });

test("a command agent gets the prompt, the variables and the anchor, in its slot", async () => {
  const bench = createBench();
  const { usage } = await bench.dispatch(shell('cat > prompt; env > env; cp "$STEPWELL_ANCHOR" anchor'));
  expect(bench.read("prompt")).toContain("Store reset tokens");
  expect(bench.read("env").split("\n")).toEqual(
    expect.arrayContaining(["STEPWELL_ROLE=implementer", "STEPWELL_TASK=1.1", "STEPWELL_SLOT=1"]),
  );
  expect(JSON.parse(bench.read("anchor"))).toEqual(implementer);
  expect(usage).toEqual({ dispatches: 1, minutes: expect.any(Number) });
  expect(bench.pids).toHaveLength(1);
});

test.each([
  ["exit 0", "echo All good", result({ outcome: "done", summary: "All good" })],
  ["exit 1", "echo Broke >&2; exit 1", result({ outcome: "failed", summary: "Broke" })],
  ["a silent exit 3", "exit 3", result({ outcome: "failed", summary: "The agent exited with status 3." })],
  ["a secret in the output", `echo ${SECRET}; exit 1`, result({ summary: "[redacted]" })],
  ["a result file", writes({ outcome: "blocked", question: "Which?" }), result({ question: "Which?" })],
  [
    "a file and stdout",
    `${writes({ outcome: "failed" })}; echo '{"outcome":"done"}'`,
    result({ outcome: "failed" }),
  ],
  ["an empty result file", 'touch "$STEPWELL_RESULT"', result({ outcome: "done" })],
  [
    "JSON after prose",
    `echo 'a "{ b {"outcome":"failed","summary":"} \\" {"}'`,
    result({ summary: '} " {' }),
  ],
  [
    "fenced JSON",
    `printf 'So:\\n\`\`\`json\\n{\\n "outcome": "failed"\\n}\\n\`\`\`\\n'`,
    result({ outcome: "failed" }),
  ],
  ["JSON that does not end stdout", `echo '{"outcome":"failed"}'; echo bye`, result({ outcome: "done" })],
  ["JSON of another kind", `echo '{"type":"result","result":"ok"}'`, result({ outcome: "done" })],
  [
    "nulls and capitals",
    writes({ outcome: "Done", question: null, decisions: null, level: "l2" }),
    result({ outcome: "done", decisions: [], level: "L2" }),
  ],
  ["exit 75", "exit 75", { kind: "unavailable", reason: "outage" }],
  [
    "exit 75 with a time",
    "echo Rate limit: try again in 5 minutes; exit 75",
    { kind: "unavailable", reason: "rate-limit", until: expect.any(Number) },
  ],
  [
    "the outcome unavailable",
    writes({ outcome: "unavailable", summary: "Please log in" }),
    { reason: "login" },
  ],
  [
    "a missing program",
    "no-such-agent -p",
    { reason: "cannot-start", message: expect.stringContaining("no-such") },
  ],
  ["an overflow", "echo Prompt is too long; exit 1", { kind: "overflow" }],
  ["talk of an overflow", "echo Handles prompt is too long", result({ outcome: "done" })],
  ["talk of a rate limit", "echo rate limit test failed; exit 1", result({ outcome: "failed" })],
])("an implementer's ending: %s", async (_, command, ending) => {
  expect(await createBench().dispatch(shell(command))).toMatchObject({ ending, usage: { dispatches: 1 } });
});

test("the rate-limit pattern holds for this dispatch's output, unless the agent went on to a result", async () => {
  const bench = createBench();
  const ending = async (command: string) => (await bench.dispatch(shell(command, "slow down"))).ending;
  expect(await ending("echo Slow down >&2")).toEqual({
    kind: "unavailable",
    reason: "rate-limit",
    message: "Slow down",
  });
  expect(await ending("true")).toMatchObject({ kind: "result" });
  expect(await ending(`echo Slow down; ${writes({ outcome: "done" })}`)).toMatchObject({ kind: "result" });
});

test("an invalid result goes back with its error", async () => {
  const bench = createBench();
  const command = goes(
    writes({ findings: [{ severity: "huge" }] }),
    `cat > prompt; ${writes({ findings: [] })}`,
  );
  const outcome = await bench.dispatch(shell(command), { anchor: reviewer });
  expect(outcome).toMatchObject({ ending: result({ findings: [] }), usage: { dispatches: 2 } });
  expect(bench.read("prompt")).toMatch(/You are the reviewer.*findings\[0\]\.severity.*huge/s);
});

test.each([
  ["none", "true", "gave no result"],
  ["not JSON", 'echo fine > "$STEPWELL_RESULT"', "not JSON"],
  ["null", writes(null), "expected object"],
  ["too large", 'head -c 2000000 /dev/zero > "$STEPWELL_RESULT"', "larger than"],
  ["a folder", 'mkdir "$STEPWELL_RESULT"', "not an ordinary file"],
])("a reviewer's result that is %s goes back twice and no more", async (_, command, message) => {
  expect(await createBench().dispatch(shell(command), { anchor: reviewer })).toMatchObject({
    ending: { kind: "invalid", message: expect.stringContaining(message) },
    usage: { dispatches: 3 },
  });
});

test("a result left by an earlier dispatch is never taken", async () => {
  const bench = createBench();
  await bench.dispatch(shell(writes({ outcome: "done" })));
  expect((await bench.dispatch(shell("exit 1"))).ending).toMatchObject(result({ outcome: "failed" }));
});

test("silence does not end a command agent, but the total time-out does", async () => {
  const bench = createBench();
  expect((await bench.dispatch(shell("sleep 0.2"), { silenceMs: 1 })).ending.kind).toBe("result");
  expect((await bench.dispatch(shell("sleep 600"), { timeoutMs: 50 })).ending.kind).toBe("timeout");
});

test("an aborted dispatch rejects once its processes are gone", async () => {
  const bench = createBench();
  const stop = new AbortController();
  const running = bench.dispatch(shell("sleep 600 & echo $! > pid; wait"), { signal: stop.signal });
  await vi.waitFor(() => expect(bench.read("pid")).toMatch(/\d\n/), 60_000);
  stop.abort(new Error("stopped"));
  await expect(running).rejects.toThrow("stopped");
  expect(isRunning(Number(bench.read("pid")))).toBe(false);
});

const NOW = Date.parse("2030-01-01T12:00:00Z");
test.each([
  ["Please try again in 20s.", 20],
  ["retry after 30 seconds", 30],
  ["Retry-After: 120", 120],
  ["Try again in 1 hour 5 minutes", 3900],
  ["limit resets at 2030-01-01T13:00:00Z", 3600],
  ["Your limit resets 3pm UTC", 3 * 3600],
  [`usage limit reached|${NOW / 1000 + 600}`, 600],
  ["2030-01-01T14:00:00Z rate limit", undefined],
  ["resets at 2020-01-01T13:00:00Z", undefined],
  ["try again later", undefined],
])("the time to come back in %j", async (message, seconds) => {
  expect(await statedTime(message, NOW)).toBe(seconds && NOW + seconds * 1000);
});

test("a command agent finds the MCP servers in a file that lasts only as long as it does", async () => {
  const bench = createBench();
  const server = (name: string) => ({
    name,
    url: "https://docs.example",
    headers: { Authorization: `Bearer \${${name}}` },
  });
  await bench.dispatch(shell('cp "$STEPWELL_MCP" mcp'), {
    env: { ...bench.env, SET: "token" },
    mcpServers: [server("SET"), server("UNSET")],
  });
  expect(JSON.parse(bench.read("mcp"))).toEqual({
    mcpServers: {
      SET: { type: "http", url: "https://docs.example", headers: { Authorization: "Bearer token" } },
    },
  });
  expect(bench.log.tail()).toContain("UNSET is not set");
  expect(bench.exists("../exchange/mcp.json")).toBe(false);
});
