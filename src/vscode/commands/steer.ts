import { t } from "@vscode/l10n";
import { askText, confirm } from "../messages.ts";
import { hasEnded, standingOf } from "../standing.ts";
import type { Target } from "../target.ts";
import type { Command, Context } from "./context.ts";
import { pickRun, pickTask } from "./pick.ts";

export const pause: Command = async (context, subject) => void (await pauseRun(context, subject));
export const resume: Command = async (context, subject) => void (await resumeRun(context, subject));

export async function pauseRun(
  { workspace, driver }: Context,
  subject: unknown,
): Promise<Target | undefined> {
  const run = await pickRun(
    workspace,
    subject,
    "pause",
    (view) => !hasEnded(view) && standingOf(view) !== "paused",
  );
  if (run) await driver.steer(run.target, { type: "pause" });
  return run?.target;
}

export async function resumeRun(
  { workspace, driver }: Context,
  subject: unknown,
): Promise<Target | undefined> {
  const run = await pickRun(workspace, subject, "resume", (view) =>
    ["paused", "failed", "interrupted"].includes(standingOf(view)),
  );
  if (!run) return undefined;
  // An interrupted run lacks nothing but a process to drive it.
  if (standingOf(run.view) === "interrupted") void driver.drive(run.target);
  else await driver.steer(run.target, { type: "resume" });
  return run.target;
}

export const cancel: Command = async ({ workspace, driver }, subject) => {
  const run = await pickRun(
    workspace,
    subject,
    "cancel",
    (view) => !hasEnded(view) || view.mode === "failed",
  );
  if (!run) return;
  const detail = t`Its agents stop, and it cannot be resumed. What has landed stays on ${run.view.branch}.`;
  if (await confirm(t`Cancel “${run.view.title}”?`, detail, t`Cancel Run`)) {
    await driver.steer(run.target, { type: "cancel" });
  }
};

export const retry: Command = async ({ workspace, driver }, subject) => {
  const chosen = await pickTask(workspace, subject, "retry");
  if (!chosen) return;
  const { target, task } = chosen;
  const title = t`Retry ${task.id} ${task.title}`;
  const hint = await askText({ title, prompt: t`A hint for the agent`, required: false });
  if (hint !== undefined) await driver.steer(target, { type: "retry", task: task.id, ...(hint && { hint }) });
};

export const skip: Command = async ({ workspace, driver }, subject) => {
  const chosen = await pickTask(workspace, subject, "skip");
  if (!chosen) return;
  const { target, task } = chosen;
  const detail = t`The run goes on without it, and the report records that you waived it.`;
  if (await confirm(t`Skip ${task.id} ${task.title}?`, detail, t`Skip Task`)) {
    await driver.steer(target, { type: "skip", task: task.id });
  }
};

export const undo: Command = async ({ workspace, driver }, subject) => {
  const chosen = await pickTask(workspace, subject, "undo");
  if (!chosen) return;
  const { target, task } = chosen;
  const detail = t`Its changes, and those of the tasks that depend on it, are reverted on the run's branch.`;
  if (await confirm(t`Undo ${task.id} ${task.title}?`, detail, t`Undo Task`)) {
    await driver.steer(target, { type: "undo", task: task.id });
  }
};

export const amend: Command = async ({ workspace, driver }, subject) => {
  const run = await pickRun(workspace, subject, "amend", (view) => view.mode !== "cancelled");
  if (!run) return;
  const text = await askText({
    title: t`Amend “${run.view.title}”`,
    prompt: t`What else should be done? It becomes one more task on the run's branch.`,
    required: true,
  });
  if (text) await driver.steer(run.target, { type: "amend", text });
};

export const replan: Command = async ({ workspace, driver }, subject) => {
  const run = await pickRun(
    workspace,
    subject,
    "replan",
    (view) => view.mode !== "cancelled" && view.tasks.length > 0,
  );
  if (!run) return;
  const text = await askText({
    title: t`Replan “${run.view.title}”`,
    prompt: t`What should change? The planner rewrites what is unfinished, for you to approve.`,
    required: true,
  });
  if (text) await driver.steer(run.target, { type: "replan", text });
};

export const sendNote: Command = async ({ workspace, driver }, subject) => {
  const chosen = await pickTask(workspace, subject, "note");
  if (!chosen) return;
  const { target, task } = chosen;
  const text = await askText({
    title: t`Note on ${task.id} ${task.title}`,
    prompt: t`The agent starts again from its edits so far, with your note. That costs no retry.`,
    required: true,
  });
  if (text) await driver.steer(target, { type: "note", task: task.id, text });
};
