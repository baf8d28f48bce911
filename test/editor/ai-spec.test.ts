import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bootstrap, change, handOver, overview, tasksFile } from "../../src/compat/runtime-state.ts";
import { aiSpecGateRows, aiSpecRow } from "../../src/vscode/ai-spec/rows.ts";
import { MARKUP } from "./project.js";

/** A run named `r` in a folder with no git. */
async function begin(more = {}) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "stepwell-"));
  onTestFinished(() => fs.rmSync(scratch, { recursive: true }));
  const folder = path.join(scratch, "project");
  fs.mkdirSync(folder);
  await bootstrap(folder, {
    ...{ kind: "run-plan", run_id: "r", task: { raw_input: MARKUP, change_id: "diary" } },
    ...{ flow: { id: "prd-to-delivery" }, plan: { first_handoff: "requirement-analyst" }, ...more },
  });
  const write = (name) => {
    const file = path.resolve(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, "- [ ] 1.1 Write\n");
    return file;
  };
  return { folder, write };
}

test("a run's tasks are those that it names, else its change's", async () => {
  const { folder, write } = await begin({ artifacts: { tasks: "docs/tasks.md" } });
  await expect(tasksFile(folder, "r")).rejects.toThrow(/docs.tasks\.md does not exist/);
  const usual = write("openspec/changes/diary/tasks.md");
  expect(await tasksFile(folder, "r")).toBe(usual);
  const named = write("docs/tasks.md");
  expect(await tasksFile(folder, "r")).toBe(named);
});

test("tasks outside the folder are not taken", async () => {
  const { folder, write } = await begin({ artifacts: { tasks: "../tasks.md" } });
  write("../tasks.md");
  await expect(tasksFile(folder, "r")).rejects.toThrow("no OpenSpec tasks");
});

test("a handover that fails leaves the run live, and one that succeeds is the last change", async () => {
  const { folder } = await begin({ pending_gate: "before-implementation" });
  await expect(handOver(folder, "r", () => Promise.reject(new Error("No plan")))).rejects.toThrow("No plan");
  expect((await overview(folder)).gate?.id).toBe("before-implementation");

  const create = vi.fn(async () => "diary");
  expect(await handOver(folder, "r", create)).toBe("diary");
  await expect(handOver(folder, "r", create)).rejects.toThrow("has ended");
  await expect(change(folder, "approve", {})).rejects.toThrow("has ended");
  expect(create).toHaveBeenCalledOnce();
});

test("a run's rows take no markup from its state", async () => {
  const { folder } = await begin();
  await change(folder, "gate-blocked", { gate: MARKUP, message: MARKUP, event_type: MARKUP });
  const run = { folder, overview: await overview(folder) };
  const row = aiSpecRow(run);
  for (const { look, tooltip } of [...aiSpecGateRows(run), row, ...row.children()])
    expect(`${look.label} ${look.description} ${tooltip()}`).not.toMatch(/\$\(|\]\(/);
});
