import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Outcomes } from "../core/steps.ts";
import { writePlan } from "../formats/write-plan.ts";
import { refuseLinkedDocument, writeDocument } from "./documents.ts";
import { copyPlan, editedPlan, filesIn, type PlannedRun } from "./plan-copies.ts";

/** Writes the run's plan among its documents. */
export async function publishPlan(run: PlannedRun): Promise<Outcomes["write-plan"]> {
  const { folder, state, loadPlan } = run;
  refuseLinkedDocument(folder, "phases");
  const edited = state.source.path === folder.plan ? await editedPlan(run) : undefined;
  const replaced = join(folder.path, "plans", `replaced-${Date.now()}`);
  if (edited)
    for (const name of ["plan.md", "phases"])
      if (existsSync(join(folder.documents, name)))
        await cp(join(folder.documents, name), join(replaced, name), { recursive: true });
  const phases = join(folder.documents, "phases");
  for (const name of await filesIn(phases)) if (name.endsWith(".md")) await rm(join(phases, name));
  const own = state.plan.tasks.filter((task) => !task.origin);
  for (const { file, text } of writePlan({ ...state.plan, tasks: own }))
    await writeDocument(folder, file, text);
  const loaded = await loadPlan(folder.plan, state.settings);
  const { digest, files } = loaded;
  await copyPlan(folder, folder.plan, loaded);
  // After a kill, the files may be this step's own earlier work.
  return {
    path: folder.plan,
    digest,
    files,
    replaced: edited && edited.digest !== digest ? replaced : undefined,
  };
}
