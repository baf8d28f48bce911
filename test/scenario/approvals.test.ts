import { expect, test } from "vitest";
import { says, stage, writes } from "../support/scenario.ts";

const configure = (run, config) => run.repo.write({ ".stepwell/config.json": JSON.stringify(config) });

test("a command whose text has changed since it was approved is pointed out", async () => {
  const run = await stage({
    config: { checks: ["true"] },
    options: { yes: false },
    tasks: { a: writes("a") },
  });
  await (await run.create()).answer("approve");
  expect((await run.create()).gate.detail).not.toContain("New or changed");
  await run.answer("cancel");
  configure(run, { checks: ["true", "true --again"] });
  expect((await run.create()).gate.detail).toContain("since you last approved a run here: “true --again”.");
});

test("the repository's own agent is asked about once, and again when its text changes", async () => {
  const agent = (command) => ({ agent: "own", agents: { own: { command } } });
  const run = await stage({
    config: agent("agent"),
    options: { yes: false },
    analyst: says({ requirements: [{ text: "It works" }] }),
  });
  expect((await run.start("A first goal")).gates).toEqual(["agents"]);
  await run.answer("approve");
  expect((await run.start("A second goal")).gates).not.toContain("agents");
  configure(run, agent("agent --more"));
  expect((await run.start("A third goal")).gates).toEqual(["agents"]);
});

test("--yes approves for its own run only", async () => {
  const run = await stage({
    config: { agent: "own", agents: { own: { command: "agent" } } },
    tasks: { a: writes("a") },
  });
  await (await run.create()).drive();
  expect((await run.start("A goal", { yes: false })).gates).toEqual(["agents"]);
});

test("a committed config is the repository's in any letter case", async () => {
  const config = JSON.stringify({ agent: "own", agents: { own: { command: "agent" } } });
  const run = await stage({
    files: { ".Stepwell/Config.json": config },
    // What a disk that ignores case shows.
    before: (repo) => repo.write({ ".stepwell/config.json": config }),
    options: { yes: false, agentCommand: undefined },
  });
  expect([(await run.start("A goal")).gates, run.calls()]).toEqual([["agents"], []]);
});
