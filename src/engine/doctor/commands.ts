// Runs set-up and the checks on HEAD, in the slot that no agent touches.
import { oneLine } from "../../core/text.ts";
import { checkIsAbsent, missingProgram } from "../../host/detect/programs.ts";
import { runShell } from "../../host/process.ts";
import { CONFIG_PATH } from "../../host/project-folder.ts";
import { CHECK_SLOT } from "../../host/slots/pool.ts";
import {
  commandOptions,
  describeEnding,
  prepareSlot,
  projectFolder,
  SetupFailure,
  type SlotUse,
} from "../../host/slots/setup.ts";
import type { Slot } from "../../host/slots/slot.ts";
import { type Finding, failed, inSlot, NOT_CONFIRMED, passed, type Trial } from "./trial.ts";

const CLEAN_COPY =
  "It runs in a clean copy of the last commit: list ignored files that it needs, such as .env, in .worktreeinclude.";

export async function tryCommands(trial: Trial): Promise<void> {
  const { settings, head, report } = trial;
  const { setup, checks } = settings.commands;
  if (checks.length === 0) {
    report(passed("checks", `There are none, so tasks would be unverified. Set "checks" in ${CONFIG_PATH}.`));
  }
  if (setup.length + checks.length === 0) return;
  if (!trial.confirmed) return report(passed("set-up and checks", NOT_CONFIRMED));

  await inSlot(trial, [CHECK_SLOT], async (slot, use) => {
    // Set-up is to run, however warm the slot.
    slot.expireSetup();
    try {
      await prepareSlot(slot, head, use);
    } catch (error) {
      if (!(error instanceof SetupFailure)) throw error;
      const fix = await fixFor(
        error.command,
        slot,
        `Mend it, or set "setup" in ${CONFIG_PATH}. ${CLEAN_COPY}`,
      );
      return report(
        failed("set-up", `${oneLine(error.command)} failed, so no check was run.\n${error.message}`, fix),
      );
    }
    if (setup.length > 0) report(passed("set-up", `${oneLine(setup.join("; "))} worked.`));
    for (const { command } of checks) {
      report(await tryCheck(command, slot, use));
      await slot.restoreTracked(head);
    }
  });
}

async function tryCheck(command: string, slot: Slot, use: SlotUse): Promise<Finding> {
  const subject = `check ${oneLine(command, 80)}`;
  const heading = `$ ${command}\n`;
  use.log.write(heading);
  const result = await runShell(command, commandOptions(slot, use));
  if (result.exit === 0) return passed(subject, "It passes.");
  if (await checkIsAbsent(command, projectFolder(slot, use.settings))) {
    return passed(subject, "What it runs is not in the last commit. In a run, it binds from its first pass.");
  }
  const output = describeEnding(result, use.log.tail().split(heading).at(-1) ?? "");
  const otherwise = `Make it pass and commit that, or change "checks" in ${CONFIG_PATH}. ${CLEAN_COPY}`;
  return failed(subject, `It fails before any change.\n${output}`, await fixFor(command, slot, otherwise));
}

async function fixFor(command: string, slot: Slot, otherwise: string): Promise<string> {
  const program = await missingProgram(command, slot.env);
  return program ? `Install "${program}", or put it on the PATH.` : otherwise;
}
