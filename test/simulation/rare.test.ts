// Orders of events that random runs reach only once in a thousand seeds or so.
import { expect, test } from "vitest";
import type { CheckResult } from "../../src/core/checks.ts";
import { judge, type Observation } from "../../src/core/judge.ts";
import { settingsWith } from "./fixtures.ts";
import { SHAPES } from "./shapes.ts";
import { smoothly } from "./smooth.ts";
import { World } from "./world.ts";

const smooth = smoothly({ task: () => 10, check: 1, review: 1 });

function answer(world: World, kind: string, option: string): void {
  const [gate] = world.state.gates.values();
  expect(gate?.kind).toBe(kind);
  world.request({ type: "answer", gate: gate?.id as string, option });
  while (world.advance());
}

test("a step that stalls after the run was stopped is tried again on resuming", () => {
  let locked = true;
  const settings = settingsWith({ review: false });
  const plan = SHAPES.wide(1);
  for (const task of plan.tasks) task.level = "L3";
  const world = new World(plan, settings, (step, state, now) =>
    step.kind === "publish" && locked
      ? { ms: 1000, report: { type: "stall", step: step.id, stall: { message: "The ref is locked." } } }
      : smooth(step, state, now),
  );
  world.attach();
  while (world.state.gates.size === 0) world.advance();
  answer(world, "sign-off", "stop");
  locked = false;
  world.request({ type: "resume" });
  answer(world, "sign-off", "approve");

  expect(world.state.ended?.outcome).toBe("completed");
});

test("going on past a check's failures does not excuse those of a machine that breaks later", () => {
  const logs = new Map<string | undefined, Observation>();
  let failures = ["an old failure"];
  const world = new World(SHAPES.wide(1), settingsWith({}, ["test"]), (step, state, now) => {
    const flight = smooth(step, state, now);
    if (!("checks" in step) || flight.report.type !== "outcome") return flight;
    const { results } = flight.report.outcome as { results: CheckResult[] };
    const [check] = step.checks;
    const seen = { exit: 1, failures };
    logs.set(step.id, seen);
    Object.assign(results[0] as CheckResult, judge(check?.excuse, seen, logs.get(check?.baseline)), {
      output: failures.join(),
    });
    return flight;
  }).run();
  failures = ["ECONNREFUSED"];
  answer(world, "base-red", "go-on");
  answer(world, "environment", "retry");
  answer(world, "base-red", "retry");

  expect(world.state.tip).toBe(world.state.base.commit);
  expect([...world.state.gates.values()].map(({ kind }) => kind)).toEqual(["base-red"]);
});

test("an amendment made while a change to the plan awaits its answer stays in the plan", () => {
  const edited = { digest: "edited", plan: SHAPES.wide(2), errors: [] };
  const world = new World(SHAPES.wide(1), settingsWith(), (step, state, now) =>
    step.kind === "preflight" && state.source.digest !== edited.digest
      ? { ms: 1, report: { type: "outcome", step: step.id, outcome: { edited, findings: [] } } }
      : smooth(step, state, now),
  ).run();
  world.request({ type: "amend", text: "One more thing." });
  answer(world, "plan-changed", "accept");

  expect(world.state.plan.tasks.map(({ id }) => id)).toEqual(["t1", "t2", "amend-1"]);
  expect(world.state.ended?.outcome).toBe("completed");
});
