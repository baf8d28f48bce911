// A run that begins with a request: a sentence, a PRD, or nothing yet.
import { hash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import type { Opening } from "../core/intake.ts";
import type { StartOptions } from "../core/settings.ts";
import { emptyPlan, quickPlan } from "../core/stages/intake.ts";
import type { State } from "../core/state.ts";
import { firstLines, oneLine } from "../core/text.ts";
import { attempt } from "../host/attempt.ts";
import { isFile } from "../host/files.ts";
import { looksLikeFile, readPrd } from "../host/prd.ts";
import { scanProject } from "../host/scan.ts";
import { type Creation, createOrContinue } from "./new-run.ts";

export const LONGEST_GOAL = 20_000;
const LONGEST_PATH = 4096;

export { initRepository } from "../host/git/init.ts";

/** Refuses bad input, and needs no repository: a front end calls it before it offers to create one. */
export async function readRequest(
  folder: string,
  input: string | undefined,
  quick: boolean,
): Promise<{ goal: string; title: string; prd?: string }> {
  const text = input?.trim() ?? "";
  if (text.length > LONGEST_GOAL)
    throw new UserError(
      `The request is over ${LONGEST_GOAL} characters. Put it in a file, and give that as a PRD.`,
    );
  if (quick && !text) throw new UserError("A quick task needs its text: say what to change.");
  const path = resolve(folder, text);
  if (quick || !text || !(looksLikeFile(text) || (text.length < LONGEST_PATH && attempt(() => isFile(path)))))
    return { goal: text, title: text };
  const { title, text: prd } = await readPrd(path);
  return { goal: firstLines(prd, 30, 1500), title, prd };
}

export async function start(
  creation: Creation,
  input: string | undefined,
  options: StartOptions,
): Promise<string> {
  const { repository } = creation;
  const { goal, title, prd } = await readRequest(creation.folder, input, !!options.quick);
  if (options.quick) {
    const plan = quickPlan(goal);
    return createOrContinue(creation, options, {
      plan,
      isSame: (run) => !run.intake && run.plan.goal === goal && run.plan.title === plan.title,
    });
  }
  const [found, runs] = await Promise.all([scanProject(repository, creation.subfolder), creation.known()]);
  const unplanned = runs.filter((run) => !run.ended && run.intake?.goal && run.approvedAt === undefined);
  const unfinished = unplanned.slice(0, 10).map((run) => `${run.run}: ${oneLine(run.plan.title)}`);
  // Named by its content, so that the same PRD finds its run again and an edited one does not.
  const name = prd && `PRD-${hash("sha256", prd).slice(0, 8)}.md`;
  const earlier = runs.find(
    (run: State) =>
      run.settings.subfolder === creation.subfolder && (run.research?.expiresAt ?? 0) > Date.now(),
  )?.research;
  const opening: Opening = {
    goal,
    prd: name,
    scan: { ...found, unfinished },
    research: options.research,
    earlier,
  };
  return createOrContinue(creation, options, {
    plan: emptyPlan(goal, title),
    opening,
    isSame: (run) => run.intake?.goal === goal && run.intake.prd === name,
    async copyInto(folder, redact) {
      if (!prd || !name) return;
      await mkdir(folder.context, { recursive: true });
      await writeFile(join(folder.context, name), redact(prd));
    },
  });
}

export function refuseFileAsGoal(text: string): void {
  if (looksLikeFile(text.trim()))
    throw new UserError(
      `“${oneLine(text, 80)}” looks like a file. To start from a PRD, cancel this run and start one with that file.`,
    );
}
