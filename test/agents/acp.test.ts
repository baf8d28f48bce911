import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import type { AgentSpec } from "../../src/core/settings.ts";
import { createBench, isRunning, reviewer } from "./fixtures.ts";
import { gemini, opencode, type RealAgent } from "./real-agents.ts";
import { inOrder, startModel } from "./scripted-model.ts";

const done = { submit: { outcome: "done", summary: "Did it." } };
const finished = { kind: "result", result: { outcome: "done", summary: "Did it." } };

async function prepare(real: RealAgent, files: Record<string, string> = {}) {
  const bench = createBench(files);
  const model = await startModel(real.speech);
  const spec: AgentSpec = { kind: "acp", name: real.name, ...real.launch(model.url, bench.home) };
  return { bench, model, spec };
}

describe.each([opencode, gemini])("$name over ACP", (real) => {
  test("edits and runs approved commands unasked, then reviews in a fresh context of the same process", async () => {
    const { bench, model, spec } = await prepare(real, { "check.js": 'console.log("check " + "passed")' });
    model.script = inOrder({ write: "a.txt", text: "one" }, { run: "ls && node check.js" }, done);
    const first = await bench.dispatch(spec, { approvedCommands: ["node check.js"] });
    expect(first).toMatchObject({ ending: finished, usage: { dispatches: 1, tokens: expect.any(Number) } });
    expect(first.usage.cost === undefined).toBe(real === gemini);
    expect(bench.read("a.txt")).toBe("one");
    expect(bench.log.tail()).toContain("check passed");
    expect(bench.activity).toContain("ls && node check.js");

    const diff = path.join(bench.scratch, "change.diff");
    fs.writeFileSync(diff, "+the whole diff");
    // Gemini's own file tool stops at its folder.
    model.script = inOrder(real === gemini ? { run: `cat ${diff}` } : { read: diff }, {
      submit: { findings: [] },
    });
    const second = await bench.dispatch(spec, { anchor: { ...reviewer, diff: { path: diff } } });
    expect(second.ending).toMatchObject({ kind: "result", result: { findings: [] } });
    expect(model.requests.at(-1)?.text).toContain("+the whole diff");
    expect(model.requests.at(-1)?.text).not.toContain("You are the implementer");
    expect(bench.questions).toEqual([]);

    const [pid = 0, again] = bench.pids;
    expect(again).toBe(pid);
    await bench.agent.close();
    expect(isRunning(pid)).toBe(false);
  });

  test("an invalid result goes back twice at most, and a missing one is asked for once", async () => {
    const { bench, model, spec } = await prepare(real);
    const invalid = { submit: { outcome: "blocked" } };
    model.script = inOrder(invalid, done);
    expect(await bench.dispatch(spec)).toMatchObject({ ending: finished, usage: { dispatches: 2 } });
    expect(model.requests.at(-1)?.text).toContain("needs its question");

    model.script = inOrder(invalid, invalid, invalid, done);
    expect(await bench.dispatch(spec)).toMatchObject({
      ending: { kind: "invalid" },
      usage: { dispatches: 3 },
    });

    model.script = inOrder({ say: "All done!" }, done);
    expect(await bench.dispatch(spec)).toMatchObject({ ending: finished, usage: { dispatches: 2 } });

    model.script = inOrder({ say: "All done!" }, { say: "Really." }, done);
    expect(await bench.dispatch(spec)).toMatchObject({
      ending: { kind: "invalid", message: expect.stringContaining("Really.") },
      usage: { dispatches: 2 },
    });
  });

  test("anything else happens only if a person allows it, each time", async () => {
    const { bench, model, spec } = await prepare(real);
    const answers = [true, false];
    const askPermission = async (question: string) => answers[bench.questions.push(question) - 1] ?? false;
    model.script = inOrder({ run: "touch allowed" }, { run: `touch ${bench.root}/refused` }, done);
    expect((await bench.dispatch(spec, { askPermission })).ending).toMatchObject(finished);
    expect(bench.questions).toEqual(["Run touch allowed", "Run touch ./refused"]);
    expect([bench.exists("allowed"), bench.exists("refused")]).toEqual([true, false]);
  });

  test("cancelling ends the agent and the command that it is running", async () => {
    const { bench, model, spec } = await prepare(real, { "slow.sh": "echo $$ > pid; sleep 600" });
    const stop = new AbortController();
    model.script = inOrder({ run: "sh slow.sh" });
    const running = bench.dispatch(spec, { approvedCommands: ["sh slow.sh"], signal: stop.signal });
    await vi.waitFor(() => expect(bench.read("pid")).toMatch(/\d\n/), 100_000);
    stop.abort(new Error("stopped"));
    await expect(running).rejects.toThrow("stopped");
    expect([...bench.pids, Number(bench.read("pid"))].filter(isRunning)).toEqual([]);
  });

  test("a continuation keeps its context and its tool across a review", async () => {
    const { bench, model, spec } = await prepare(real);
    model.script = inOrder(done);
    await bench.dispatch(spec, { continuation: "rest" });
    model.script = inOrder({ submit: { findings: [] } });
    await bench.dispatch(spec, { anchor: reviewer });
    model.script = inOrder("hang", "hang", done);
    expect((await bench.dispatch(spec, { continuation: "rest" })).ending).toMatchObject(finished);
  });

  test("a 401 from the model is a login to mend", async () => {
    const { bench, model, spec } = await prepare(real);
    model.script = () => ({ status: 401, message: "Incorrect API key provided" });
    expect((await bench.dispatch(spec)).ending).toMatchObject({ kind: "unavailable", reason: "login" });
  });
});

describe("opencode over ACP", () => {
  test("a 429 is a rate limit and a 500 an outage", async () => {
    const { bench, model, spec } = await prepare(opencode);
    model.script = () => ({ status: 429, message: "Rate limit reached. Try again in 20 minutes." });
    expect((await bench.dispatch(spec)).ending).toMatchObject({
      reason: "rate-limit",
      until: expect.any(Number),
    });
    model.script = () => ({ status: 500, message: "The server had an error" });
    expect((await bench.dispatch(spec)).ending).toMatchObject({ kind: "unavailable", reason: "outage" });
  });

  test("an edit outside the slot is asked about once, and a refusal holds", async () => {
    const { bench, model, spec } = await prepare(opencode);
    const [allowed, refused] = ["allowed", "refused"].map((name) => path.join(bench.scratch, name)) as [
      string,
      string,
    ];
    model.script = inOrder({ write: allowed, text: "x" }, { write: refused, text: "x" }, done);
    await bench.dispatch(spec, { askPermission: async (question) => bench.questions.push(question) === 1 });
    expect(bench.questions).toEqual([`Edit ${allowed}`, `Edit ${refused}`]);
    expect([bench.exists(allowed), bench.exists(refused)]).toEqual([true, false]);
  });

  test.runIf(process.platform === "linux")(
    "what a step leaves in the background ends with the step",
    async () => {
      const { bench, model, spec } = await prepare(opencode, {
        "serve.sh": "sleep 600 > /dev/null 2>&1 &\necho $! > pid",
      });
      model.script = inOrder({ run: "sh serve.sh" }, done);
      await bench.dispatch(spec, { approvedCommands: ["sh serve.sh"] });
      expect(isRunning(Number(bench.read("pid")))).toBe(false);
      expect(bench.pids.map(isRunning)).toEqual([true]);
    },
  );
});
