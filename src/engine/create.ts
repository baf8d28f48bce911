// A run that begins with a plan.
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { isImported } from "../core/plan.ts";
import { named } from "../core/selection.ts";
import type { RunOptions } from "../core/settings.ts";
import { oneLine, some } from "../core/text.ts";
import { formatProblems } from "../host/plan-problems.ts";
import { type Creation, createOrContinue } from "./new-run.ts";
import { copyPlan, warningsOf } from "./plan-copies.ts";
import { missingCommits, unmetBySelection } from "./plan-risks.ts";

export async function create(creation: Creation, planPath: string, options: RunOptions): Promise<string> {
  const path = resolve(creation.folder, planPath);
  const { repository, loadPlan } = creation;
  const loaded = await loadPlan(path, {
    independent: !!options.independent,
    tag: options.tag,
  });
  const { plan, problems, digest, files, documents, marked, tag } = loaded;
  const file = await realpath(files[0] ?? path);
  const errors = problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new UserError(`The plan cannot be run.\n${formatProblems(path, errors)}`);
  const unknown = options.only?.find((entry) => named(plan, entry).length === 0);
  if (unknown !== undefined)
    throw new UserError(
      `The plan has no task or phase “${oneLine(unknown, 60)}”. Its tasks are ${some(
        plan.tasks.map(({ id }) => id),
        12,
      )}; a phase is named as “phase 2”.`,
    );
  if (options.only && options.optimize)
    throw new UserError("A part of a plan cannot be optimised. Leave out --only or --optimize.");
  return createOrContinue(
    creation,
    { ...options, tag },
    {
      plan,
      source: { path, digest },
      planRisks: [
        ...unmetBySelection(plan, options.only),
        ...(await missingCommits(repository, plan)),
        ...warningsOf(problems),
      ],
      documents,
      imported: isImported(plan) ? { format: plan.format, path: file, marked } : undefined,
      // An imported plan's run goes on even if the file has been edited since: its preflight shows the edits.
      isSame: ({ source, imported }) =>
        imported ? imported.path === file : source.path === path && source.digest === digest,
      copyInto: (folder) => copyPlan(folder, path, loaded),
    },
  );
}
