// A task's commit is a real `git commit`, so the user's identity, signing and hooks all apply.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitMessages } from "../../core/commit-message.ts";
import type { Unit } from "../../core/state.ts";
import type { ImplementOutcome } from "../../core/steps.ts";
import { runProgram } from "../../host/process.ts";
import { commandOptions, describeEnding } from "../../host/slots/setup.ts";
import { type StepContext, slotUse } from "./context.ts";
import type { Desk } from "./dispatch.ts";

/** Commits what is staged. If a hook refuses, the work is still kept, in a commit that cannot land. */
export async function commitInSlot(
  context: StepContext,
  { slot, log, base }: Desk,
  unit: Unit,
  said?: { commitMessage?: string },
): Promise<{ commit: string; refused?: ImplementOutcome["refused"] }> {
  const file = join(slot.place.state, "message");
  /** Undefined on success, or else what it printed. */
  const git = async (message: string, ...args: string[]): Promise<string | undefined> => {
    writeFileSync(file, message);
    const mark = `$ git ${args.slice(0, 4).join(" ")}\n`;
    log.write(`\n${mark}`);
    const result = await runProgram("git", args, commandOptions(slot, slotUse(context, base, log)));
    return result.exit === 0 ? undefined : describeEnding(result, log.tail().split(mark).at(-1) ?? "");
  };
  const commit = (message: string): Promise<string | undefined> =>
    git(message, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file", file);
  const hook = (name: string, message: string): Promise<string | undefined> =>
    git(message, "hook", "run", "--ignore-missing", name, "--", file);
  const made = (): { commit: string } => ({ commit: slot.readGitFile("HEAD").trim() });
  const refuse = async (by: "content" | "message", output: string): ReturnType<typeof commitInSlot> => ({
    commit: await slot.snapshot(base),
    refused: { by, output },
  });

  const messages = commitMessages(
    context.state,
    unit,
    context.pool.blueprint.redact(said?.commitMessage ?? ""),
  );
  const first = await commit(messages[0] as string);
  if (first === undefined) return made();
  // Hooks that format the files and then fail expect to be run again on the result.
  await slot.stage(base);
  const content = await git("", "hook", "run", "--ignore-missing", "pre-commit");
  if (content !== undefined) return refuse("content", content);
  for (const message of messages) {
    if ((await hook("commit-msg", message)) !== undefined) continue;
    const failure = await commit(message);
    if (failure === undefined) return made();
    throw new Error(`git commit failed although the hooks pass, so look at your signing set-up: ${failure}`);
  }
  return refuse("message", first);
}
