import { expect, test } from "vitest";
import { analyses, plans, researches, roles, started } from "../support/intake.ts";
import { says } from "../support/scenario.ts";

const yes = { options: { yes: true } };

test.each([
  ["the project is new", { files: {} }, 1],
  ["the stack is new", { analyst: analyses([], { newStack: true }) }, 1],
  ["the user asks", { options: { yes: true, research: true } }, 1],
  ["neither is new", {}, 0],
  ["the user declines", { files: {}, options: { yes: true, research: false } }, 0],
])("research when %s", async (_, spec, calls) => {
  expect((await started({ ...yes, ...spec })).calls("researcher")).toHaveLength(calls);
});

test("research yields four documents, shows its advice, and reaches the planner and the tasks that cite it", async () => {
  const run = await started({
    files: {},
    researcher: researches(undefined, {
      stack: "## Node\n<img src=x> [run](command:evil)\n```js\nlet a = [1];\n```",
    }),
    planner: plans({ 1: { covers: "R1, R2, R3", research: "store" } }),
  });
  await run.answer("confirm");
  expect(run.gate.detail).toMatch(/Plain Node[\s\S]*Lost writes/);
  expect(run.document("research/STACK.md")).toMatch(
    /## Node\n\\<img src=x> \\\[run\\\]\(command:evil\)\s+```js\nlet a = \[1\];/,
  );
  for (const name of ["SUMMARY", "ARCHITECTURE", "PITFALLS"])
    expect(run.document(`research/${name}.md`)).toMatch(/^# /);
  expect(run.calls("planner")[0].anchor.research.decisions).toEqual([{ id: "store", summary: "Use files" }]);
  const { anchor } = (await run.answer("approve")).calls("implementer")[0];
  expect([anchor.tasks[0].research, run.repo.read(anchor.artifacts[0])]).toEqual([
    ["store: Use files"],
    expect.stringContaining("Keep it plain"),
  ]);
});

test("unexpired research is reused for the same goal, and extended when the goal has moved", async () => {
  const run = await started({
    ...yes,
    files: {},
    researcher: [researches(), researches({ sync: "Use a server" })],
  });
  await run.start("Build the notes app");
  expect([run.calls("researcher").length, run.calls("planner")[1].anchor.research.decisions.length]).toEqual([
    1, 1,
  ]);
  await run.start("Synchronise devices over the network");
  expect(run.calls("researcher")[1].anchor).toMatchObject({
    purpose: "extend",
    earlier: { decisions: [{ id: "store" }] },
  });
  expect(run.calls("planner")[2].anchor.research.decisions.map(({ id }) => id)).toEqual(["store", "sync"]);
});

test("expired research is refreshed unasked; tasks that cite a changed or vanished decision are revalidated", async () => {
  const cites = (research) => ({ covers: "R1, R2, R3", research });
  const run = await started({
    ...yes,
    files: {},
    researcher: [
      researches({ same: "A", changed: "B", gone: "C" }, { expiresInDays: 0 }),
      researches({ same: "A", changed: "Not B" }),
    ],
    planner: plans({ 1: cites("same"), 2: cites("changed"), 3: cites("gone"), 4: { requires: "1, 2, 3" } }),
    does: { 4: [says({ outcome: "blocked", question: "Well?" }), "touch 4.txt"] },
  });
  expect([run.gates, run.calls("researcher").length]).toEqual([["blocked"], 1]);
  await run.answer("answer", "Go on");
  const history = await run.history();
  expect(history).toContain(
    "The research has expired (same, changed, gone), and is being refreshed. Cited by: 1, 2, 3",
  );
  expect(history.match(/^\d(?= needs revalidation)/gm)).toEqual(["2", "3"]);
  expect([run.mode, run.calls("researcher")[1].anchor.purpose, run.task("2").attempts]).toEqual([
    "completed",
    "refresh",
    1,
  ]);
  expect(run.view.caveats.join()).toContain("research decision gone");
});

test("a researcher that fails is a gate, and planning can go on without it", async () => {
  const run = await started({ ...yes, files: {}, researcher: "false" });
  expect([run.gates, (await run.answer("go-on")).mode, roles(run).includes("planner")]).toEqual([
    ["role-failed"],
    "completed",
    true,
  ]);
});
