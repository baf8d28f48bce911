import { messageOf } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import type { Repository } from "../../host/git/repository.ts";
import { DamagedJournal } from "../../host/journal.ts";
import { listRunFolders, type RunFolder } from "../../host/run-folder.ts";
import { Ledger } from "../ledger.ts";
import { repairJournal } from "../repair.ts";
import { type Finding, failed, passed, type Trial } from "./trial.ts";

/** Replays every run's journal. Only with `repair` is anything written. */
export async function tryJournals(
  repository: Repository,
  repair: boolean,
  report: Trial["report"],
): Promise<void> {
  const folders = listRunFolders(repository);
  let sound = 0;
  for (const folder of folders) {
    const finding = await new Ledger(folder, () => {})
      .read(() => undefined)
      .catch((error) => treat(repository, folder, error, repair));
    if (finding) report(finding);
    else sound++;
  }
  if (sound > 0 && sound === folders.length)
    report(passed("journals", `${count(sound, "run")} can be read.`));
}

async function treat(
  repository: Repository,
  folder: RunFolder,
  error: unknown,
  repair: boolean,
): Promise<Finding> {
  const subject = `journal ${folder.run}`;
  const giveUp = `To do without this run's record, move ${folder.path} elsewhere. Its branch stays.`;
  if (!(error instanceof DamagedJournal)) return failed(subject, messageOf(error), giveUp);
  if (!repair) return failed(subject, error.problem, DamagedJournal.REMEDY);
  return repairJournal(repository, folder).then(
    (message) => passed(subject, `${error.problem} ${message}`),
    (refusal) => failed(subject, messageOf(refusal), giveUp),
  );
}
