// What the approval gate should say of a plan that its own text does not show.

import type { Plan } from "../core/plan.ts";
import { selected } from "../core/selection.ts";
import { oneLine, some } from "../core/text.ts";
import type { Repository } from "../host/git/repository.ts";

export function unmetBySelection(plan: Plan, only: string[] | undefined): string[] {
  const chosen = selected(plan, only);
  const undone = new Set(plan.tasks.filter((task) => !task.done && !chosen.has(task.id)).map(({ id }) => id));
  const needed = plan.tasks
    .filter((task) => chosen.has(task.id))
    .flatMap((task) => task.requires.filter(({ id, gate }) => gate !== "phase" && undone.has(id)));
  return needed.length > 0
    ? [`The selected tasks depend on ${some(needed.map(({ id }) => id))}, which will not have been done.`]
    : [];
}

/** Another tool records whatever commit a model claims. */
export async function missingCommits({ git }: Repository, { carried }: Plan): Promise<string[]> {
  const claims = carried?.commits ?? [];
  const found = await git.readObjects(
    claims.map(({ commit }) => (/^[0-9a-f]{7,64}$/i.test(commit) ? `${commit}^{commit}` : "no commit")),
  );
  return claims
    .filter((_, index) => !found[index])
    .map(
      ({ task, commit }) => `Task ${task} claims the commit ${oneLine(commit, 64)}, which does not exist.`,
    );
}
