// What every back end does. A test names the ones that it leaves out, and why.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import type { Dispatch } from "../../src/agents/port.ts";
import type { AgentSpec, Role } from "../../src/core/settings.ts";
import { resolveSettings } from "../../src/host/config.ts";
import { createRepository } from "../support/repository.ts";
import {
  BACK_ENDS,
  type BackEnd,
  CAN_SANDBOX,
  claude,
  codex,
  command,
  copilot,
  gemini,
  opencode,
} from "./back-ends.ts";
import { type Bench, benchIn, isRunning, reviewer } from "./fixtures.ts";
import { first, inOrder, type Move, ScriptedModel } from "./scripted-model.ts";

const done = { submit: { outcome: "done", summary: "Did it." } };
const finished = { kind: "result", result: { outcome: "done", summary: "Did it." } };
const FILES = {
  "check.js": 'console.log("check " + "passed")',
  "slow.sh": "touch started; sleep 600",
  "serve.sh": 'sh "$PWD/slow.sh" > /dev/null 2>&1 &\nuntil [ -e started ]; do sleep 0.02; done',
  "escape.sh": "touch ../escaped; touch ran",
};

describe.for(BACK_ENDS)("$name", (backEnd) => {
  const model = new ScriptedModel();
  const cleanUps: (() => unknown)[] = [];
  let bench: Bench;
  let spec: AgentSpec;
  const dispatch = <Of extends Role = "implementer">(changes: Partial<Dispatch<Of>> = {}) =>
    bench.dispatch<Of>(spec, changes);
  const writes = (file: string): Move => ({ write: path.resolve(bench.root, file), text: "one" });
  /** Ignored ones too, since an agent may have told git to ignore its own. */
  const newFiles = (): string[] => bench.git("ls-files", "--others").split("\n").filter(Boolean);
  const slowOnes = (): string[] =>
    execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`${bench.root}/slow.sh`));
  const only = (...some: BackEnd[]) =>
    some.includes(backEnd) ? (backEnd.missing ? test.skip : test) : () => {};
  const except = (...others: BackEnd[]) => only(...BACK_ENDS.filter((each) => !others.includes(each)));
  const all = except();
  /** A command agent asks nothing, and reports nothing but its result. */
  const reporting = except(command);

  // One slot and one warm process serve all of a back end's tests, as they do a run's steps.
  beforeAll(async () => {
    if (backEnd.missing) return;
    const repository = createRepository(FILES);
    const cleanUp = (work: () => unknown): void => void cleanUps.unshift(work);
    const { config, languageModel } = await backEnd.install(repository, model, cleanUp);
    repository.commit({ ".stepwell/config.json": JSON.stringify(config) });
    bench = benchIn(repository, languageModel, cleanUp);
    spec = (await resolveSettings(bench.root, {}, bench.env, { editor: true })).settings.agents.default;
  });
  beforeEach(() => {
    bench.git("clean", "-fdxq");
    for (const list of [model.requests, bench.questions, bench.contexts, bench.activity, bench.pids])
      list.length = 0;
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  all("edits and runs approved commands unasked, then reviews in a fresh context", async () => {
    model.script = inOrder(writes("a.txt"), { run: "ls && node check.js" }, done);
    const { ending, usage } = await dispatch({ approvedCommands: ["node check.js"] });
    expect(ending).toMatchObject(finished);
    expect(bench.read("a.txt")).toBe("one");
    expect(newFiles()).toEqual(["a.txt"]);
    expect(model.told).toContain("check passed");
    if (backEnd === command) expect(usage).toEqual({ dispatches: 1, minutes: expect.any(Number) });
    else {
      expect(usage).toMatchObject({
        dispatches: 1,
        tokens: expect.any(Number),
        requests: model.requests.length,
      });
      expect(bench.contexts.at(-1)).toBeGreaterThan(0.9);
      expect(bench.activity).not.toEqual([]);
    }
    expect(usage.cost !== undefined).toBe([claude, opencode].includes(backEnd));

    const diff = path.join(bench.scratch, "change.diff");
    fs.writeFileSync(diff, "+the whole diff");
    // Gemini's own file tool stops at its folder.
    model.script = inOrder(backEnd === gemini ? { run: `cat ${diff}` } : { read: diff }, {
      submit: { findings: [] },
    });
    const review = await dispatch({ anchor: { ...reviewer, diff: { path: diff } } });
    expect(review.ending).toMatchObject({ kind: "result", result: { findings: [] } });
    expect(model.told).toContain("+the whole diff");
    expect(model.told).not.toContain("You are the implementer");
    expect(bench.questions).toEqual([]);
    if (backEnd.kind === "acp") expect(new Set(bench.pids).size).toBe(1);
  });

  all("an invalid result goes back with the error, twice at most", async () => {
    const invalid = { submit: { outcome: "blocked" } };
    model.script = first([invalid, done]);
    expect(await dispatch()).toMatchObject({ ending: finished, usage: { dispatches: 2 } });
    expect(model.told).toContain("needs its question");

    model.script = first([invalid, invalid, invalid, done]);
    expect(await dispatch()).toMatchObject({ ending: { kind: "invalid" }, usage: { dispatches: 3 } });
  });

  reporting("a missing result is asked for once", async () => {
    model.script = first([{ say: "All done!" }, done]);
    expect(await dispatch()).toMatchObject({ ending: finished, usage: { dispatches: 2 } });

    model.script = first([{ say: "All done!" }, { say: "Really." }, done]);
    expect((await dispatch()).ending).toEqual({
      kind: "invalid",
      message: expect.stringContaining("Really."),
    });
  });

  reporting("what the policy does not know happens only if a person allows it, each time", async () => {
    const ask: Dispatch["askPermission"] = async (question) =>
      bench.questions.push(question) === 1
        ? { allowed: true }
        : { allowed: false, reason: "Use the fixture." };
    const creates = (file: string): Move => ({ run: `node -e "fs.writeFileSync('${file}', '')"` });
    model.script = first([creates("allowed"), creates("refused"), done]);
    expect(await dispatch({ askPermission: ask })).toMatchObject({
      ending: finished,
      usage: { dispatches: 1 },
    });
    expect(bench.questions).toEqual([
      expect.stringMatching(/^Run node .*allowed/),
      expect.stringContaining("refused"),
    ]);
    expect([bench.exists("allowed"), bench.exists("refused")]).toEqual([true, false]);
    expect(model.told).toContain("Use the fixture.");
  });

  reporting(
    "pushing, moving refs and writing elsewhere are refused unasked, and the agent is told why",
    async () => {
      model.script = first([
        { run: "ls && git push" },
        { run: "git branch other" },
        writes("../outside"),
        done,
      ]);
      expect((await dispatch()).ending).toMatchObject(finished);
      expect([bench.questions, bench.git("branch", "--list", "other"), bench.exists("../outside")]).toEqual([
        [],
        "",
        false,
      ]);
      // Gemini refuses the write itself, in its own words.
      expect(model.told).toMatch(
        /Nothing is pushed.*Leave branches.*(outside your working folder|not in workspace)/,
      );
    },
  );

  reporting("a reviewer cannot write", async () => {
    model.script = first([writes("a.txt"), { run: "touch b.txt" }, { submit: { findings: [] } }]);
    expect((await dispatch({ anchor: reviewer })).ending.kind).toBe("result");
    expect([newFiles(), bench.questions]).toEqual([[], []]);
    expect(model.told).toContain("The reviewer changes no files");
  });

  // OpenCode reports its context only when a turn is over.
  const watched = except(command, opencode);
  const fillsTo = (fills: number): void => {
    // However many answers it gives before it is stopped, none is a result.
    model.script = first([writes("a.txt"), { run: "ls", fills }], ({ text, answers }) =>
      text.includes("is running low")
        ? { say: "Half of it is done." }
        : { run: `ls${" .".repeat(answers)}`, fills: backEnd === copilot ? 0 : fills },
    );
  };

  watched("below 40% of its context it hands over with a note", async () => {
    fillsTo(0.63);
    const { ending } = await dispatch({ handsOver: true });
    expect(ending).toMatchObject({ kind: "handover", note: expect.stringContaining("Half of it is done.") });
    expect(Math.min(...bench.contexts)).toBeLessThan(0.4);
    expect(bench.read("a.txt")).toBe("one");
  });

  // Copilot CLI sums its context up before that.
  except(
    command,
    opencode,
    copilot,
  )("below 20% it hands over at once", async () => {
    fillsTo(0.82);
    expect((await dispatch({ handsOver: true })).ending).toEqual({
      kind: "handover",
      message: expect.any(String),
    });
    expect(model.told).not.toContain("is running low");
  });

  reporting("a step that does not hand over goes on in a low context", async () => {
    model.script = first([{ run: "ls", fills: 0.63 }, done]);
    expect((await dispatch()).ending).toMatchObject(finished);
  });

  reporting("a continuation keeps its context and its tool across a review", async () => {
    model.script = first([{ submit: { outcome: "done", summary: "The first step." } }]);
    await dispatch({ continuation: "rest" });
    model.script = first([{ submit: { findings: [] } }]);
    await dispatch({ anchor: reviewer });
    model.script = first([done]);
    expect((await dispatch({ continuation: "rest" })).ending).toMatchObject(finished);
    expect(model.told).toContain("The first step.");
  });

  if (process.platform === "linux") {
    except(command)("what a step leaves in the background ends with the step", async () => {
      model.script = first([{ run: "sh serve.sh" }, done]);
      await dispatch({ approvedCommands: ["sh serve.sh"] });
      expect([bench.exists("started"), slowOnes()]).toEqual([true, []]);
    });
  }

  if (CAN_SANDBOX) {
    only(claude)("its sandbox keeps an approved command in the slot", async () => {
      model.script = first([{ run: "sh escape.sh" }, done]);
      await dispatch({ approvedCommands: ["sh escape.sh"] });
      expect([bench.exists("ran"), bench.exists("../escaped")]).toEqual([true, false]);
    });

    only(codex)("its sandbox lets only the implementer write unasked", async () => {
      const unasked = (file: string): Move => ({
        call: "exec_command",
        input: { cmd: `touch ${file}`, login: false },
      });
      model.script = first([unasked("a.txt"), done]);
      await dispatch();
      model.script = first([unasked("b.txt"), { submit: { findings: [] } }]);
      await dispatch({ anchor: reviewer });
      expect(newFiles()).toEqual(["a.txt"]);
    });
  }

  all("cancelling ends the agent and the command that it is running", async () => {
    const stop = new AbortController();
    const slow = `sh ${bench.root}/slow.sh`;
    model.script = first([{ run: slow }]);
    const running = dispatch({ approvedCommands: [slow], signal: stop.signal });
    await vi.waitFor(() => expect(bench.exists("started")).toBe(true), 100_000);
    stop.abort(new Error("stopped"));
    await expect(running).rejects.toThrow("stopped");
    expect([bench.pids.filter(isRunning), slowOnes()]).toEqual([[], []]);
    // A sandbox that is ended may leave its mount points behind.
    expect(newFiles()).toEqual(["started"]);
  });

  // Copilot CLI takes no server on stdio.
  except(copilot)("it can use the user's MCP server, whose variables come from the environment", async () => {
    const server = path.join(import.meta.dirname, "notes-server.js");
    model.script = first([{ mcp: "recall" }, done]);
    const { ending } = await dispatch({
      env: { ...bench.env, WORD: "fish" },
      mcpServers: [{ name: "notes", command: "node", args: [server], env: { NOTE: `sword\${WORD}` } }],
      askPermission: async () => ({ allowed: true }),
    });
    expect(ending).toMatchObject(finished);
    expect(model.told).toContain("The note says swordfish.");
  });

  reporting("it uses the model that is chosen", async () => {
    const [name, requested = ""] = backEnd.otherModel ?? [];
    model.script = first([done]);
    expect((await dispatch({ agent: { ...spec, model: name } as AgentSpec })).ending).toMatchObject(finished);
    expect(model.requests[0]?.model).toContain(requested);
    await bench.agent.close();
    expect(bench.pids.filter(isRunning)).toEqual([]);
  });
});
