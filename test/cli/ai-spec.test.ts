import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { newUser } from "./user.ts";

const CURRENT = ".ai-spec/current-run.json";
const GATE = "before-implementation";
const RUN_PLAN = {
  kind: "run-plan",
  run_id: "run_diary",
  review_policy: "main-flow-blocking",
  task: { type: "page-development", raw_input: "Show a diary", risk_level: "low" },
  flow: { id: "prd-to-delivery" },
  plan: { first_handoff: "requirement-analyst" },
};
const ANCHOR = { kind: "task-anchor", constraints: { must_not: ["Use a database"] }, mood: "calm" };

/** A project with no git, whose run has been bootstrapped. */
async function bootstrapped(files: Record<string, string> = {}) {
  const payload = { kind: "task-orchestrator-bootstrap", run_plan: RUN_PLAN, task_anchor: ANCHOR };
  const user = await newUser({ "bootstrap.json": JSON.stringify(payload), ...files });
  user.removeGit();
  const command = (line: string) => user.stepwell("runtime-state", ...line.split(" "));
  const state = () => JSON.parse(user.read(CURRENT));
  expect((await command("bootstrap --payload bootstrap.json")).status).toBe(0);
  return {
    ...user,
    command,
    state,
    async expectRefused(line: string, reason: RegExp): Promise<void> {
      const before = user.read(CURRENT);
      expect(await command(line)).toMatchObject({ status: 1, stderr: expect.stringMatching(reason) });
      expect(user.read(CURRENT)).toBe(before);
    },
  };
}

test("a run passes through its roles, and keeps fields that Stepwell does not know", async () => {
  const { command, state, read, write } = await bootstrapped({
    "anchor.json": '{"expected_output": ["A page"]}',
  });
  expect(state()).toMatchObject({
    status: "planned",
    delivery_profile: "micro",
    plan: { approval_gates: [GATE, "before-guardian", "before-archive"] },
    artifacts: { tasks: "openspec/changes/show-a-diary/tasks.md" },
    anchor: ANCHOR,
  });
  write({ [CURRENT]: JSON.stringify({ ...state(), theirs: { kept: true } }) });

  await command(`gate-blocked --gate ${GATE} --blocked-reason Ready`);
  const status = await command("status --json");
  expect(status.status).toBe(0);
  expect(JSON.parse(status.stdout)).toMatchObject({
    status: "success",
    summary: {
      status: "waiting-approval",
      flow_id: "prd-to-delivery",
      gate_context: { blocked_reason: "Ready" },
    },
  });
  expect((await command("status")).stdout).toContain(`pending_gate: ${GATE}`);
  for (const line of [`approve --gate ${GATE}`, "pause", "resume"]) await command(line);
  expect(state()).toMatchObject({
    status: "running",
    current_role: "frontend-implementer",
    pending_gate: null,
  });
  await command("handoff --to-role code-guardian --task-anchor anchor.json");
  await command("complete");

  expect(
    state()
      .events.map(({ type }: { type: string }) => type)
      .join(" "),
  ).toBe("run-created gate-blocked gate-cleared run-paused run-resumed role-handoff run-completed");
  expect(state()).toMatchObject({
    status: "success",
    theirs: { kept: true },
    anchor: { constraints: null, expected_output: ["A page"], stage: { current_role: "code-guardian" } },
    timestamps: { finished_at: expect.any(String) },
  });
  expect(read(".ai-spec/runs/run_diary.json")).toBe(read(CURRENT));
  expect(JSON.parse(read(state().last_checkpoint.file)).state).toEqual(state());
});

test("nothing slips past a gate", async () => {
  const { command, state, expectRefused } = await bootstrapped();
  await expectRefused("approve", /no pending gate/);
  await command(`gate-blocked --gate ${GATE}`);
  for (const line of [
    "handoff --to-role x",
    "resume",
    "complete",
    "gate-blocked --gate y",
    "pause --to-role x",
  ])
    await expectRefused(line, /approve --gate before-implementation/);
  await expectRefused("approve --gate other", /pending gate is before-implementation/);
  await expectRefused("cancel --status running", /cannot set the status/);
  await command("handoff --to-role code-guardian --clear-pending-gate");
  expect(state()).toMatchObject({ current_role: "code-guardian", pending_gate: null, gate_context: null });
});

test("a live run is not overwritten, and an ended one is neither reopened nor lost", async () => {
  const { command, state, expectRefused, root } = await bootstrapped();
  await expectRefused("bootstrap --payload bootstrap.json", /still planned.*cancel/);
  await command("fail --error Broken");
  expect(state()).toMatchObject({ status: "failed", errors: ["Broken"] });
  await expectRefused("resume", /has ended.*bootstrap/);
  expect((await command("bootstrap --payload bootstrap.json")).status).toBe(0);
  expect(fs.readdirSync(path.join(root, ".ai-spec/runs"))).toHaveLength(2);
});

test("any bad input exits 1 and changes nothing", async () => {
  const { expectRefused, exists } = await bootstrapped({ "broken.json": "{", "other/file": "" });
  await expectRefused("handoff", /--to-role/);
  await expectRefused("pause --status asleep", /status/);
  await expectRefused("pause --nonsense", /unknown option/);
  await expectRefused("pause --run-id ../elsewhere", /names a file/);
  await expectRefused("pause --run-id run_other", /no run run_other/);
  await expectRefused("pause --task-anchor broken.json", /not valid JSON/);
  await expectRefused("pause --target other", /no run/);
  expect(exists("other/.ai-spec")).toBe(false);
});

test.for([
  [{}, "backend-implementer"],
  [{ springboot: { implementation_role: "java-implementer" } }, "java-implementer"],
] as const)("the profile picks the implementer, given the registry %j", async ([profiles, role]) => {
  const { command, state } = await bootstrapped({
    ".ai-spec/manifest.json": '{"profile": "springboot"}',
    ".agents/registry/profiles.json": JSON.stringify({ profiles }),
  });
  await command(`gate-blocked --gate ${GATE}`);
  await command("approve");
  expect(state().current_role).toBe(role);
});

test("commands side by side lose no event", async () => {
  const { command, state } = await bootstrapped();
  await Promise.all(Array.from({ length: 8 }, (_, index) => command(`handoff --to-role role-${index}`)));
  expect(state().events).toHaveLength(9);
});

test("the adapter applies an action from stdin, and removes the last round's files", async () => {
  const dispatch = ".ai-spec/internal/tmp/current-dispatch.json";
  const { start, state, exists } = await bootstrapped({ [dispatch]: "{}" });
  const apply = (fields: object) => {
    const run = start("task-orchestrator-adapter", "apply", "--stdin", "--json");
    run.child.stdin.end(JSON.stringify({ kind: "task-orchestrator-runtime-action", ...fields }));
    return run.ended;
  };
  expect((await apply({ action: "approve" })).status).toBe(1);
  expect((await apply({ action: "status" })).status).toBe(0);
  expect(exists(dispatch)).toBe(true);
  const applied = await apply({
    action: "gate-blocked",
    gate: GATE,
    next_role: "x",
    task_anchor: { mood: "tense" },
  });
  expect(JSON.parse(applied.stdout)).toMatchObject({
    adapter_action: "gate-blocked",
    result: { state: state() },
  });
  expect(state()).toMatchObject({ gate_context: { resume_to_role: "x" }, anchor: { mood: "tense" } });
  expect(exists(dispatch)).toBe(false);
});
