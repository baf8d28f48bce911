// What becomes of a run when the model fails in the middle of a task.
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../src/engine/project.ts";
import { createRepository } from "../support/repository.ts";
import { planOf, RESOURCES } from "../support/scenario.ts";
import { BACK_ENDS, type BackEnd, codex, command, copilot, opencode } from "./back-ends.ts";
import { type Move, type Request, ScriptedModel } from "./scripted-model.ts";

const TROUBLES: Record<string, Move> = {
  limit: { status: 429, message: "Rate limit reached" },
  outage: { status: 500, message: "The server had an error" },
  stream: { broken: true },
  login: { status: 401, message: "Incorrect API key provided" },
  overflow: {
    status: 400,
    message: "prompt is too long: this model's maximum context length is 200000 tokens",
  },
  low: { run: "ls", fills: 0.63 },
  malformed: { call: "no_such_tool", input: { with: 1 } },
};

/** Retries that take long and cannot be switched off, and contexts that are not reported as the model gives them. */
const LEFT_OUT = new Map<BackEnd, string[]>([
  [command, ["low"]],
  [opencode, ["stream", "low"]],
  [copilot, ["limit", "outage", "stream", "overflow", "low"]],
]);

/** Each task writes its file, and then meets its trouble for as long as that context lasts. */
function troubledScript(): (request: Request) => Move {
  const made = new Set<string>();
  const once = (step: string): boolean => made.size < made.add(step).size;
  let task = "";
  return ({ text }) => {
    if (text.includes("You are the planner")) return { submit: { reason: "It cannot be split." } };
    // A context that has been summed up no longer names its task.
    task = Object.keys(TROUBLES).find((id) => text.includes(`\`${id}.txt\``)) ?? task;
    const trouble = TROUBLES[task] as Move;
    if (once(`${task} edit`)) return { write: `${task}.txt`, text: "kept" };
    const fresh = /Earlier edits for this work|An earlier context ran low/.test(text);
    if (text.includes("is running low")) return { say: "Only the result is left." };
    if (task === "malformed" ? once("malformed") : !fresh) return trouble;
    return once(`${task} result`) ? { submit: { outcome: "done" } } : { say: "That is all." };
  };
}

test.for(BACK_ENDS)(
  "$name: each trouble ends in a wait, a gate or a fresh context, and no edit is lost",
  { timeout: 300_000 },
  async (backEnd, { skip, signal }) => {
    skip(backEnd.missing === true);
    const ids = Object.keys(TROUBLES).filter((id) => !LEFT_OUT.get(backEnd)?.includes(id));
    const repository = createRepository({
      "plan.md": planOf(Object.fromEntries(ids.map((id) => [id, { files: `${id}.txt` }]))),
    });
    onTestFinished(repository.remove);
    const model = new ScriptedModel();
    const { config, languageModel } = await backEnd.install(repository, model, onTestFinished);
    repository.commit({
      ".stepwell/config.json": JSON.stringify({
        ...config,
        jobs: 1,
        review: false,
        timeouts: { backoff: 0.01 },
      }),
    });
    const project = await openProject(repository.root, {
      resources: RESOURCES,
      env: repository.env,
      languageModel,
    });
    model.script = troubledScript();
    const run = await project.create("plan.md", { yes: true });

    const waiting = await project.drive(run, { signal });
    expect(waiting.gates).toMatchObject([
      { kind: "agent-unavailable", detail: expect.stringMatching(/login|sign in|Allow|401/) },
    ]);
    await project.steer(run, { type: "answer", gate: waiting.gates[0]?.id ?? "", option: "retry" });
    const { mode, tasks, branch } = await project.drive(run, { signal });

    expect(mode).toBe("completed");
    const history = (await project.history(run)).map(({ text }) => text);
    const outages = ids.filter((id) => ["limit", "outage", "stream", "login"].includes(id));
    expect(history.filter((text) => text.startsWith("The agent is unavailable"))).toHaveLength(
      outages.length,
    );
    // Only an overflow is the task's own failure. Codex reports it as a full context, and so hands over.
    expect(tasks.map(({ attempts }, index) => [ids[index], attempts])).toEqual(
      ids.map((id) => [id, id === "overflow" && backEnd !== codex ? 2 : 1]),
    );
    for (const id of ids) expect(repository.git("show", `${branch}:${id}.txt`)).toBe("kept");
  },
);
